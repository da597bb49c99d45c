"""Draws each row's interval against the two thresholds."""

from __future__ import annotations

from spirolo.trust.status import ADVISORY_PERCENT, PROVEN_PERCENT, Row

_LEFT, _WIDTH, _RIGHT, _TOP, _STEP = 230, 420, 150, 44, 26
_COLOURS = {
    "proven": "#1a7f37",
    "advisory": "#0969da",
    "experimental": "#6e7781",
    "hidden": "#cf222e",
}


def svg(rows: list[Row]) -> str:
    lows = [row.interval[0] for row in rows if row.interval]
    lowest = min([70, *(int(low * 10) * 10 for low in lows)])
    bottom = _TOP + _STEP * len(rows)
    size = f'width="{_LEFT + _WIDTH + _RIGHT}" height="{bottom + 28}"'

    def x(share: float) -> str:
        return f"{_LEFT + _WIDTH * (share * 100 - lowest) / (100 - lowest):.1f}"

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        "<title>Precision of each rule, with its 95% interval</title>",
        f'<rect {size} fill="white"/>',
    ]
    names = {ADVISORY_PERCENT: "advisory", PROVEN_PERCENT: "proven: lower bound"}
    for percent in range(lowest, 101, 10):
        at = x(percent / 100)
        stroke = 'stroke="#24292f" stroke-dasharray="4"' if percent in names else 'stroke="#d0d7de"'
        parts.append(f'<line x1="{at}" x2="{at}" y1="{_TOP - 18}" y2="{bottom - 4}" {stroke}/>')
        parts.append(
            f'<text x="{at}" y="{bottom + 14}" text-anchor="middle">{percent / 100}</text>'
        )
        if percent in names:
            parts.append(f'<text x="{at}" y="18" text-anchor="middle">{names[percent]}</text>')
    for index, row in enumerate(rows):
        y, colour = _TOP + _STEP * index, _COLOURS[row.tier]
        parts.append(f'<text x="8" y="{y + 4}">{row.rule}, {row.language}</text>')
        if row.interval:
            low, high = map(x, row.interval)
            parts.append(f'<path d="M{low} {y}H{high}" stroke="{colour}" stroke-width="4"/>')
            parts.append(
                f'<circle cx="{x(row.true / row.decided)}" cy="{y}" r="6" fill="{colour}"/>'
            )
        label = f"{row.tier} {row.true}/{row.decided}"
        parts.append(f'<text x="{_LEFT + _WIDTH + 16}" y="{y + 4}" fill="{colour}">{label}</text>')
    return "\n".join([*parts, "</svg>"]) + "\n"

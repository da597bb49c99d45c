"""Small pieces of English."""


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def nearest(given: str, valid: list[str]) -> str:
    from difflib import get_close_matches

    return f"did you mean `{get_close_matches(given.lower(), valid, 1, 0)[0]}`?"

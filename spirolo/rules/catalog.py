"""Every rule. When two of a family report the same place, the earlier one is kept."""

from collections.abc import Iterable

from spirolo.model.rule import Rule
from spirolo.rules.flaky import flake_candidate, flake_observed
from spirolo.rules.health import untested_hotspot
from spirolo.rules.merge_gate import dead_skip, fail_closed_setup, gate_truth
from spirolo.rules.unused_tests import (
    duplicate_test,
    orphan_test,
    redundant_test,
    stale_snapshot,
    unused_fixture,
    unused_mock,
)
from spirolo.rules.weak_tests import (
    absence_anchor,
    data_layer_mock,
    dead_assertion,
    generator_walk,
    handler_drift,
    mock_echo,
    vacuous_assertion,
    weak_assertion,
)

RULES: dict[str, Rule] = {
    module.RULE.id: module.RULE
    for module in (
        vacuous_assertion,
        dead_assertion,
        mock_echo,
        absence_anchor,
        weak_assertion,
        handler_drift,
        data_layer_mock,
        generator_walk,
        gate_truth,
        dead_skip,
        fail_closed_setup,
        orphan_test,
        duplicate_test,
        redundant_test,
        unused_mock,
        unused_fixture,
        stale_snapshot,
        flake_candidate,
        flake_observed,
        untested_hotspot,
    )
}


def bearing_on(rules: Iterable[str]) -> set[str]:
    """These rules, and those whose findings can take the place of theirs."""
    own = {name for rule in rules for name in (rule, *RULES[rule].yields_to)}
    return own | {rule.id for rule in RULES.values() if own and rule.silences}

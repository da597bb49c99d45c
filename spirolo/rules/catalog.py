"""Every rule. When two report the same place, the earlier one is kept."""

from spirolo.model.rule import Rule
from spirolo.rules.merge_gate import dead_skip
from spirolo.rules.unused_tests import duplicate_test
from spirolo.rules.weak_tests import dead_assertion, vacuous_assertion

RULES: dict[str, Rule] = {
    rule.id: rule
    for rule in (vacuous_assertion.RULE, dead_assertion.RULE, dead_skip.RULE, duplicate_test.RULE)
}

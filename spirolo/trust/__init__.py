"""How far each rule is trusted: the status table, verdicts and tiers."""

"""What a team asks for: configuration, severities and gating."""

"""Rules about tests that cannot stop a merge."""

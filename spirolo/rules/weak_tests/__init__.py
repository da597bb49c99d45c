"""Rules about tests that pass on wrong code."""

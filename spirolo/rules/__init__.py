"""The rules: pure functions from a parsed file to suspects."""

"""Finds and rewrites pieces of a test file. It shares no code with the rules that it tests."""

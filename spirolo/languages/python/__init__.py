"""Python: pytest, unittest and Django."""

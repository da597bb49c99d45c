"""Finds green tests that prove nothing."""

__version__ = "0.1.0"

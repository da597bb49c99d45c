"""Measures rules on a corpus of real repositories."""

"""Finds the files, scans them, and links the results into an analysis."""

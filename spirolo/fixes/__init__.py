"""Mechanical rewrites. Each makes a check do its job, and changes no other byte."""

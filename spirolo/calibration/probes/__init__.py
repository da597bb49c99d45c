"""Probes: settle a finding by editing its test and running it."""

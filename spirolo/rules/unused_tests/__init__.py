"""Rules about test code that adds nothing to a run."""

"""Rules about tests that pass on wrong code.

Each rule's `__init__` is imported in every run, so it imports the rest only when it is called.
"""

"""Proving: the search for certificates. Only what `check.py` accepts becomes a verdict."""

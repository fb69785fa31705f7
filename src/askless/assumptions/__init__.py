"""The assumptions: one package each, behind `protocol.py`, and found through `registry.py`."""

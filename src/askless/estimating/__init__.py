"""Labelling with no assumption: learn an estimate, then bound its errors by random rows."""

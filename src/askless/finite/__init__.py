"""Finite classes of candidates by tests: what `OneOf` and the theory's measures share."""

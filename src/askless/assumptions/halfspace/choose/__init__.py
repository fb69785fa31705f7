"""Choosing questions, from a Gaussian belief about the rule. Nothing here proves anything."""

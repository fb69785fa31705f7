"""Heuristics that the guides share. Nothing here can prove a label."""

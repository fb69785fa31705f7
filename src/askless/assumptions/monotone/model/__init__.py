"""Unproved estimates of where a monotone boundary lies. Nothing here can write a label."""

from askless.assumptions.monotone.model.committee import Committee

__all__ = ["Committee"]

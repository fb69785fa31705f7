"""Unproved estimates of where a monotone boundary lies. Nothing here can write a label."""

from askless.assumptions.monotone.choose.model.committee import Committee, fit

__all__ = ["Committee", "fit"]

"""Finding the minimal sets of items that pass a test."""

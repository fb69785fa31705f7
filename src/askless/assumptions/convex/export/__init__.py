"""A convex region as a few inequalities, or as a box."""

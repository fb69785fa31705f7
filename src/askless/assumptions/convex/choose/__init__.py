"""Questions and estimates for a convex yes-set. Nothing here can prove a label."""

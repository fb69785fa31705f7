"""What answers force when the yes-set is convex. `check.py` judges all that is found here."""

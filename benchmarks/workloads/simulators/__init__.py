"""Real simulators. Each module has `rows(count, seed)`, `measure(row)` and `PASSES`.

A module imports its simulator's package only when it first runs it.
"""

"""SHIM: for shapes that still hold their own dominance."""

from askless.assumptions.monotone import prove


class MonotoneClosure(prove.MonotoneClosure):
    def _verify(self, points, verdicts):
        return prove.MonotoneClosure.certify(self, points, verdicts) >= 0

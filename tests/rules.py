"""True rules for every assumption."""

import numpy as np

from askless import Convex, Halfspace, Monotone, OneOf
from askless.laws import Recorder as Recorder
from askless.laws import assert_all_right as assert_all_right
from askless.laws import assert_never_wrong as assert_never_wrong


def _plane(rng, signs):
    weights = signs * rng.uniform(0.2, 1, len(signs))
    return lambda z: (z * weights).sum(axis=1)


def _bowl(rng, signs):
    centre = rng.normal(0, 0.3, len(signs))
    return lambda z: -((z - centre) ** 2).sum(axis=1)


def _corner(rng, signs):
    first, second = _plane(rng, signs), _plane(rng, signs)
    return lambda z: np.minimum(first(z), second(z) + 0.1)


def _stairs(rng, signs):
    weights = rng.uniform(0.5, 1.5, len(signs))
    return lambda z: (np.tanh(3 * z * signs) * weights).sum(axis=1)


SHAPES = {
    "halfspace": (lambda signs: Halfspace(), _plane),
    "convex": (lambda signs: Convex(), _bowl),
    "monotone": (Monotone, _stairs),
    "convex&monotone": (lambda signs: Convex() & Monotone(signs), _corner),
    "halfspace&monotone": (lambda signs: Halfspace() & Monotone(signs), _plane),
    "halfspace|monotone": (lambda signs: Halfspace() | Monotone(signs), _stairs),
    "halfspace|convex": (lambda signs: Halfspace() | Convex(), _bowl),
}


KINDS = [*SHAPES, "one-of"]


def random_rows(kind, seed, shape):
    """Gaussian rows, or as many indices of tests."""
    rng = np.random.default_rng(seed)
    return rng.permutation(shape[0])[:, None] * 1.0 if kind == "one-of" else rng.normal(size=shape)


def true_rule(kind, rows, seed=0, yes_share=0.5):
    """An assumption, and a random rule that obeys it and says yes to about this share of rows."""
    rng = np.random.default_rng(seed)
    if kind == "one-of":
        table = rng.random((300, len(rows))) < yes_share
        return OneOf(table), lambda points: table[7, points[:, 0].astype(int)]
    signs = rng.choice([-1, 1], rows.shape[1])
    assumption, shape = SHAPES[kind]
    centre, spread = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
    score = shape(rng, signs)
    scores = np.unique(score((rows - centre) / spread))
    edges = np.concatenate([[scores[0] - 1], (scores[1:] + scores[:-1]) / 2, [scores[-1] + 1]])
    threshold = edges[round((1 - yes_share) * len(scores))]
    return assumption(signs), lambda points: score((points - centre) / spread) >= threshold

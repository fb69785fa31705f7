"""How one yes or no changes a Gaussian belief: expectation propagation for a probit test.

A *test* passes when a Gaussian number, plus noise, is positive. Its result is stood in for by a
*site*: the Gaussian factor `exp(shift * x - precision * x**2 / 2)` that gives the number the same
mean and variance as the result does. A fit repeats three steps for all sites at once: take each
out again (`cavity`), match it to what is left (`sites`), and move part of the way there. See
Minka, "Expectation Propagation for Approximate Bayesian Inference".

Everything here works elementwise on arrays of any shape, and proves nothing.
"""

from __future__ import annotations

import numpy as np
from scipy.special import erfcx, ndtr

from askless.points import Bools, Floats

SUREST = 7.0  # standard deviations within which no chance rounds to 0 or 1
# Putting a site in or taking it out changes a variance by at most this factor's inverse, so that
# rounding cannot make the variance negative.
_LEAST_LEFT = 1e-3


def chance(scores: Floats) -> Floats:
    """The chance of passing, never 0 or 1. A *score* is a mean over its deviation with noise."""
    return ndtr(np.minimum(np.maximum(scores, -SUREST), SUREST))


def hazard(scores: Floats) -> Floats:
    """The slope of the logarithm of the chance of passing: the inverse Mills ratio."""
    return np.sqrt(2 / np.pi) / erfcx(scores * -np.sqrt(0.5))


def cavity(
    means: Floats, variances: Floats, precisions: Floats, shifts: Floats
) -> tuple[Floats, Floats]:
    """The mean and variance of each number without its own site: a leave-one-out prediction."""
    widening = 1 / np.maximum(1 - precisions * variances, _LEAST_LEFT)
    return (means - variances * shifts) * widening, variances * widening


def sites(
    means: Floats,
    variances: Floats,
    noise: Floats | float,
    pulls: Floats | float = 1.0,
    surest: float = SUREST,
) -> tuple[Floats, Floats]:
    """The precision and shift of each site, from its cavity and the variance of the noise.

    `pulls` are the derivatives of an answer's log-likelihood by the logarithm of each test's
    chance: 1 for a test that is known to have passed, and see `pulls_of_all`. A surprise beyond
    `surest` deviations counts as that many. A site that would widen its number only moves it,
    which keeps fits stable.
    """
    total = variances + noise
    deviations = np.sqrt(total)
    scores = np.minimum(np.maximum(means / deviations, -surest), surest)
    hazards = pulls * hazard(scores)
    narrowing = np.minimum(np.maximum(hazards * (hazards + scores), 0.0), 1 - _LEAST_LEFT)
    left = total - narrowing * variances
    return narrowing / left, (narrowing * scores + hazards) * deviations / left


def pulls_of_all(chances: Floats, answers: Bools) -> Floats:
    """The `pulls` where a yes means that several tests all passed, which had these chances.

    A yes bears on every test. A no bears on each as far as the others fail to explain it.
    """
    return np.where(answers, 1.0, -chances / np.maximum(1 - chances, 1e-12))

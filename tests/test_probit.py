"""The probit update, against moments found by quadrature."""

import numpy as np
import pytest
from scipy.special import ndtr

from askless.assumptions.choosing import probit

GRID = np.linspace(-30, 30, 60_001)


@pytest.mark.parametrize("mean", [-3.0, 0.0, 1.5])
@pytest.mark.parametrize(("answer", "others_pass"), [(True, 0.6), (False, 1.0)])
def test_a_site_gives_the_moments_that_the_answer_does(mean, answer, others_pass):
    variance, noise = 2.0, 0.3
    yes = others_pass * ndtr(GRID / np.sqrt(noise))
    density = np.exp(-((GRID - mean) ** 2) / (2 * variance)) * (yes if answer else 1 - yes)
    true_mean = np.average(GRID, weights=density)
    true_variance = np.average((GRID - true_mean) ** 2, weights=density)

    expected = others_pass * probit.chance(np.array(mean / np.sqrt(variance + noise)))
    pulls = probit.pulls_of_all(expected, np.array(answer))
    precision, shift = probit.sites(np.array(mean), np.array(variance), noise, pulls)

    assert 1 / (1 / variance + precision) == pytest.approx(true_variance)
    assert (mean / variance + shift) * true_variance == pytest.approx(true_mean)
    without = probit.cavity(true_mean, true_variance, precision, shift)
    assert without == pytest.approx((mean, variance), abs=1e-6)


def test_a_wild_surprise_gives_a_finite_site():
    precisions, shifts = probit.sites(np.array([-1e9, 1e9]), np.ones(2), 0.0)
    assert np.isfinite([precisions, shifts]).all()
    assert (precisions >= 0).all()

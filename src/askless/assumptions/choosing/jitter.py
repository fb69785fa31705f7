"""Points like the good ones to come: examples with noise added, as in kernel density estimation."""

from __future__ import annotations

import numpy as np

from askless.points import Floats
from askless.space import Space

# In standard deviations of each column: about Scott's rule for 1,000 examples in 5 columns.
BANDWIDTH = 0.5


def jittered(
    space: Space,
    examples: Floats,
    count: int,
    rng: np.random.Generator,
    bandwidth: float = BANDWIDTH,
) -> Floats:
    """`count` noisy copies of random examples, with the same levels. They are not yet snapped."""
    centres = examples[rng.integers(len(examples), size=count)]
    spread = np.where(getattr(space, "categorical", False), 0.0, bandwidth * space.scale)
    return centres + spread * rng.standard_normal(centres.shape)

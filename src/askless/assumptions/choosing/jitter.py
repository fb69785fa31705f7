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
    axes: Floats | None = None,
) -> Floats:
    """`count` noisy copies of random examples, with the same levels. They are not yet snapped.

    The noise runs along `axes`, one in each row; by default along each column, by its spread.
    """
    centres = examples[rng.integers(len(examples), size=count)]
    noise = rng.standard_normal((count, space.width if axes is None else len(axes)))
    noise = noise * space.scale if axes is None else noise @ axes
    return centres + np.where(space.categorical, 0.0, bandwidth) * noise

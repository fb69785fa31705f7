"""The algorithms of *On the Sample Complexity of Active Learning with Membership Queries*."""

from askless.theory.oracle import MODELS
from askless.theory.synthesis.halfplanes import (
    centerpoint,
    centerpoint_learner,
    disagreement_learner,
    fit_halfspace,
    halfplane_rounds,
    halfspace_teaching_set,
    inseparable_core,
    quadrants,
)
from askless.theory.synthesis.halving import (
    closest_concept,
    halving_learner,
    halving_set_from_tree,
    membership_halving,
    membership_halving_rounds,
    random_learner,
    randomized_singleton_queries,
    teaching_set,
)
from askless.theory.synthesis.learners import (
    HALFPLANES,
    INTERVALS,
    THRESHOLDS,
    Family,
    interval,
    learn,
    learn_from_net,
)

__all__ = [
    "HALFPLANES",
    "INTERVALS",
    "MODELS",
    "THRESHOLDS",
    "Family",
    "centerpoint",
    "centerpoint_learner",
    "closest_concept",
    "disagreement_learner",
    "fit_halfspace",
    "halfplane_rounds",
    "halfspace_teaching_set",
    "halving_learner",
    "halving_set_from_tree",
    "inseparable_core",
    "interval",
    "learn",
    "learn_from_net",
    "membership_halving",
    "membership_halving_rounds",
    "quadrants",
    "random_learner",
    "randomized_singleton_queries",
    "teaching_set",
]

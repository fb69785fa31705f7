"""The algorithms of *What is Learnable in Valiant's Theory of the Learnable?*"""

from askless.theory.valiant.adversaries import Adversary, hidden_negative, hidden_subset
from askless.theory.valiant.boosting import boost, boosting_stages, majority_vote
from askless.theory.valiant.model import (
    Draw,
    Learner,
    closure,
    closure_learner,
    examples,
    examples_first,
    missed_mass,
    succeeds,
    targets_of,
)
from askless.theory.valiant.schemes import (
    Scheme,
    certify,
    full_scheme,
    least_nonadaptive,
    minimal_star,
    nonadaptive_scheme,
    optimal_scheme,
    scheme_learner,
    uniform_learner,
    union_learner,
    weak_scheme,
)
from askless.theory.valiant.simplices import (
    candidate_polytopes,
    candidate_simplices,
    hull_simplex_learner,
    intersection_learner,
    triangle_learner,
)
from askless.theory.valiant.two_slice import two_slice_concept, two_slice_learner

__all__ = [
    "Adversary",
    "Draw",
    "Learner",
    "Scheme",
    "boost",
    "boosting_stages",
    "candidate_polytopes",
    "candidate_simplices",
    "certify",
    "closure",
    "closure_learner",
    "examples",
    "examples_first",
    "full_scheme",
    "hidden_negative",
    "hidden_subset",
    "hull_simplex_learner",
    "intersection_learner",
    "least_nonadaptive",
    "majority_vote",
    "minimal_star",
    "missed_mass",
    "nonadaptive_scheme",
    "optimal_scheme",
    "scheme_learner",
    "succeeds",
    "targets_of",
    "triangle_learner",
    "two_slice_concept",
    "two_slice_learner",
    "uniform_learner",
    "union_learner",
    "weak_scheme",
]

"""Measures of a finite class: a 0/1 matrix with concepts as rows and points as columns."""

from askless.theory.measures.closures import intersection_closure, query_closure
from askless.theory.measures.games import randomized_identification_complexity, sample_complexity
from askless.theory.measures.halving import halving_dimension, halving_size
from askless.theory.measures.result import Halving, Measure, Scheme, Star, Teaching
from askless.theory.measures.shattering import count_labellings, vc_dimension
from askless.theory.measures.stars import (
    extended_teaching_dimension,
    one_star_number,
    star_number,
    teaching_dimension,
)
from askless.theory.measures.summary import Summary, summarize
from askless.theory.measures.teaching import synthesized_teaching_dimension
from askless.theory.measures.trees import (
    compression_size,
    identification_complexity,
    worst_compression_size,
)

__all__ = [
    "Halving",
    "Measure",
    "Scheme",
    "Star",
    "Summary",
    "Teaching",
    "compression_size",
    "count_labellings",
    "extended_teaching_dimension",
    "halving_dimension",
    "halving_size",
    "identification_complexity",
    "intersection_closure",
    "one_star_number",
    "query_closure",
    "randomized_identification_complexity",
    "sample_complexity",
    "star_number",
    "summarize",
    "synthesized_teaching_dimension",
    "teaching_dimension",
    "vc_dimension",
    "worst_compression_size",
]

"""What a run gives back: labels and regions, and the answers that prove them."""

from askless.results.boxes import Boxes
from askless.results.constraints import Constraints
from askless.results.evidence import Evidence
from askless.results.explanation import Explanation
from askless.results.labels import Labels
from askless.results.limits import Limits
from askless.results.region import Region, load_region
from askless.results.run import Result, Run, Stop

__all__ = [
    "Boxes",
    "Constraints",
    "Evidence",
    "Explanation",
    "Labels",
    "Limits",
    "Region",
    "Result",
    "Run",
    "Stop",
    "load_region",
]

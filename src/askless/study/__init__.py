"""Ask and tell: what is pending, what is known, and when to stop."""

from askless.study.study import Question, Study

__all__ = ["Question", "Study"]

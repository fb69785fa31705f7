"""A journal as one HTML page that works offline."""

from askless.report.page import write_report

__all__ = ["write_report"]

"""Every question and every paid call: in memory, and in a SQLite file."""

from askless.journal.history import History
from askless.journal.records import Entry, Purpose, Task
from askless.journal.store import Journal

__all__ = ["Entry", "History", "Journal", "Purpose", "Task"]

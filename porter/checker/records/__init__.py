"""One side of a check in a file, so that the other side can run on another machine. See docs/records.md."""

from porter.checker.records.finishing import check_against
from porter.checker.records.model import Record, RecordedProgram, Role
from porter.checker.records.reading import open_record
from porter.checker.records.recording import Recorder, Summary
from porter.checker.records.writing import require_room

__all__ = [
    "Record",
    "RecordedProgram",
    "Recorder",
    "Role",
    "Summary",
    "check_against",
    "open_record",
    "require_room",
]

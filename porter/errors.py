"""The one exception that porter's callers need to catch."""


class PorterError(Exception):
    """Bad usage or unreadable input. The message names the file and the cause."""

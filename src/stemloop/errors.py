"""Errors that a user can cure. Each message is one line: the file, the place, the cause and the cure."""


class StemloopError(Exception):
    """Base of all errors that are not bugs."""


class DataError(StemloopError):
    """An input file or sequence cannot be used."""


class ModelError(DataError):
    """A model file is damaged, foreign, too new, or not for this job."""


class UsageError(StemloopError, ValueError):
    """The options contradict each other or the state of the output folder."""

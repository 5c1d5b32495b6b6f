"""Every error that wellkept raises on purpose. No message repeats a user's unscrubbed text."""


class WellkeptError(Exception):
    """The base of all wellkept errors."""


class BadInput(WellkeptError, ValueError):
    """An argument, file or setting cannot be used as given."""


class TooLarge(BadInput):
    """A stated limit was passed."""


class NotFound(WellkeptError, LookupError):
    """There is no such record, or it is not the caller's."""


class Denied(WellkeptError):
    """The caller's role does not allow the call."""


class Unavailable(WellkeptError):
    """The store, a server or a model cannot be used right now."""

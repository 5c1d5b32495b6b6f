"""Memory for AI agents that a person can trust.

Names are loaded on first use, so that importing this costs next to nothing.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wellkept.core.errors import BadInput, Denied, NotFound, TooLarge, Unavailable, WellkeptError
    from wellkept.core.kinds import Change, Decision, Freshness, MemoryType, Role, Source, Status
    from wellkept.core.records import Commit, Event, File, Memory, Message, Project
    from wellkept.core.results import Check, Consolidation, Hit, Metrics, Observed, Outcome, Receipt, Report
    from wellkept.doors.asynchronous import AsyncHandle, open_async
    from wellkept.doors.opening import open, restore
    from wellkept.handle import Handle
    from wellkept.safety.scrubber import scrub

__version__ = "0.1.0"

__all__ = [
    "AsyncHandle",
    "BadInput",
    "Change",
    "Check",
    "Commit",
    "Consolidation",
    "Decision",
    "Denied",
    "Event",
    "File",
    "Freshness",
    "Handle",
    "Hit",
    "Memory",
    "MemoryType",
    "Message",
    "Metrics",
    "NotFound",
    "Observed",
    "Outcome",
    "Project",
    "Receipt",
    "Report",
    "Role",
    "Source",
    "Status",
    "TooLarge",
    "Unavailable",
    "WellkeptError",
    "open",
    "open_async",
    "restore",
    "scrub",
]

_HOMES = {
    "AsyncHandle": "doors.asynchronous",
    "open_async": "doors.asynchronous",
    "open": "doors.opening",
    "restore": "doors.opening",
    "Handle": "handle",
    "scrub": "safety.scrubber",
}
_VALUES = ("core.errors", "core.kinds", "core.records", "core.results")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wellkept' has no attribute {name!r}")
        modules = (import_module(f"wellkept.{home}") for home in ([_HOMES[name]] if name in _HOMES else _VALUES))
        globals()[name] = value = next(getattr(module, name) for module in modules if hasattr(module, name))
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

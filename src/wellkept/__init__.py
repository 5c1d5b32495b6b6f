"""Memory for AI agents that a person can trust.

Names are loaded on first use, so that importing this costs next to nothing.
"""

import sys
from importlib import import_module
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wellkept.async_handle import AsyncHandle, open_async
    from wellkept.core.errors import BadInput, Denied, NotFound, TooLarge, Unavailable, WellkeptError
    from wellkept.core.kinds import Change, Decision, Freshness, MemoryType, Role, Source, Status
    from wellkept.core.records import Commit, Event, File, Memory, Message, Project
    from wellkept.core.results import (
        Check,
        Consolidation,
        Conversation,
        Distillation,
        Hit,
        Metrics,
        Observed,
        Outcome,
        Receipt,
        Report,
        Session,
        Subject,
    )
    from wellkept.handle import Handle
    from wellkept.open import open, restore
    from wellkept.secrets.scrubber import scrub

__version__ = "0.1.0"

__all__ = [
    "AsyncHandle",
    "BadInput",
    "Change",
    "Check",
    "Commit",
    "Consolidation",
    "Conversation",
    "Decision",
    "Denied",
    "Distillation",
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
    "Session",
    "Source",
    "Status",
    "Subject",
    "TooLarge",
    "Unavailable",
    "WellkeptError",
    "open",
    "open_async",
    "restore",
    "scrub",
]

_HOMES = {
    "AsyncHandle": "async_handle",
    "open_async": "async_handle",
    "open": "open",
    "restore": "open",
    "Handle": "handle",
    "scrub": "secrets.scrubber",
}
_VALUES = ("core.errors", "core.kinds", "core.records", "core.results")


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """Importing the module `wellkept.open` must not replace the function of that name."""
        if not (name == "open" and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wellkept' has no attribute {name!r}")
        modules = (import_module(f"wellkept.{home}") for home in ([_HOMES[name]] if name in _HOMES else _VALUES))
        globals()[name] = value = next(getattr(module, name) for module in modules if hasattr(module, name))
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

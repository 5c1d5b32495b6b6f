"""Where a store is."""

import os
from pathlib import Path

from wellkept.core.errors import BadInput
from wellkept.core.private_files import expanded

Location = str | os.PathLike[str] | None
MARKDOWN = "markdown"  # within a store's folder


def resolve(location: Location) -> Path | str:
    """The store's folder, or its URL."""
    if location is not None and not isinstance(location, str | os.PathLike):
        raise BadInput("The store must be a folder or a URL.")
    named = os.fspath(location) if location is not None else os.environ.get("WELLKEPT_STORE")
    if location is not None and (not named or "\0" in named):
        raise BadInput("The store must be a folder or a URL.")
    if not named:
        return default_store()
    return named if "://" in named else expanded(named).absolute()


def default_store() -> Path:
    from platformdirs import user_data_path

    return user_data_path("wellkept", appauthor=False)

"""`import`: tell what a file is, and send it down the right flow."""

from pathlib import Path

from wellkept.core.errors import BadInput
from wellkept.core.results import Progress, Report
from wellkept.core.scope import Scope
from wellkept.engine import Engine
from wellkept.formats.export import header_of
from wellkept.formats.sources import open_text
from wellkept.intake.own_export import import_export


def import_from(
    engine: Engine, scope: Scope, path: Path, dry_run: bool, keep_days: float | None, progress: Progress | None
) -> Report:
    with open_text(path) as file:
        header = header_of(file.readline(4096))
    if header is None:
        raise BadInput(f"{path.name} is not a wellkept export.")
    return import_export(engine, scope, path, header.get("user") is None, dry_run, progress)

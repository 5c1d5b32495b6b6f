"""`wellkept files`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wellkept.core.limits import FILE_BYTES
from wellkept.core.records import File
from wellkept.interfaces.cli import display
from wellkept.interfaces.cli.command import AllProjects, Encoding, Run, command
from wellkept.text.decoding import UTF8
from wellkept.text.terminal import printable

app = typer.Typer(help="Files under git: every operation is a commit. `forget` erases one with its history.")
Id = Annotated[str, typer.Argument(metavar="ID", help="As `files list` shows it.")]
Source = Annotated[Path, typer.Argument(exists=True, dir_okay=False, metavar="PATH")]
Version = Annotated[str | None, typer.Argument(help="A commit's hash, as `files log` shows it. Default: the latest.")]


def _table(files: list[File]) -> None:
    rows = ((f.id, f.hash[:10], "deleted" if f.deleted else f"{f.size:,} B", f.conversation, f.name) for f in files)
    display.table(("id", "commit", "size", "conversation", "name"), rows, empty="No files.")


def _show(run: Run, file: File) -> None:
    run.show(file, lambda _: _table([file]))
    if file.read_as not in (None, UTF8):
        display.tell(f"It was read as {file.read_as}. If that is wrong, add it again with --encoding.")
    if file.redactions:
        display.tell(f"{display.counted(file.redactions, 'secret')} scrubbed")


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(FILE_BYTES + 1)


@command(app)
def add(
    run: Run,
    path: Source,
    conversation: Annotated[str | None, typer.Option(help="Default: --session.")] = None,
    encoding: Encoding = None,
) -> None:
    """Commit a file. Text is scrubbed and becomes searchable; anything else is kept as it is."""
    _show(
        run, run.mem.upload_file(conversation or run.session or "default", path.name, _content(path), encoding=encoding)
    )


@command(app)
def update(run: Run, id: Id, path: Source, encoding: Encoding = None) -> None:
    """Commit a new version."""
    _show(run, run.mem.update_file(id, _content(path), encoding=encoding))


@command(app, name="list")
def list_files(
    run: Run,
    conversation: Annotated[str | None, typer.Option(help="Only this one's.")] = None,
    name: Annotated[str | None, typer.Option(help="Only those of this name.")] = None,
    all_projects: AllProjects = False,
) -> None:
    """Your files."""
    run.show(run.mem.files(conversation, name=name, all_projects=all_projects), _table)


@command(app)
def show(run: Run, id: Id, version: Version = None) -> None:
    """Write a file's content to standard output."""
    content = run.mem.read_file(id, version)
    shown = printable(content.decode(errors="replace")).encode() if sys.stdout.isatty() else content
    run.show({"content": content}, lambda _: sys.stdout.buffer.write(shown))


@command(app)
def log(
    run: Run, id: Id, limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="At most 100.")] = 50
) -> None:
    """A file's commits, newest first."""
    commits = run.mem.file_history(id, limit=limit)
    rows = ((commit.hash[:10], display.day(commit.date), commit.author, commit.message) for commit in commits)
    run.show(commits, lambda _: display.table(("commit", "date", "author", "text"), rows))


@command(app)
def diff(run: Run, id: Id, version: Version = None) -> None:
    """What a commit changed."""
    run.show(run.mem.file_diff(id, version), lambda text: display.say(text.rstrip("\n")))


@command(app)
def revert(
    run: Run, id: Id, version: Annotated[str, typer.Argument(help="The commit whose content is to return.")]
) -> None:
    """Commit an earlier version again."""
    _show(run, run.mem.revert_file(id, version))


@command(app)
def delete(run: Run, id: Id) -> None:
    """Commit a file's removal. Its versions stay until you `forget` it."""
    _show(run, run.mem.delete_file(id))

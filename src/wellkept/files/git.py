"""A file's versions as git commits: one bare repository a user, one branch a file.

The commits follow from the database's rows alone, so every server computes the same hashes, and a version
that is erased is gone from the history that is built next.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from dulwich.errors import NotGitRepository
from dulwich.file import FileLocked
from dulwich.objects import Blob, Commit, ObjectID, Tree
from dulwich.refs import Ref
from dulwich.repo import Repo

from wellkept.core.errors import Unavailable
from wellkept.core.records import FileVersion
from wellkept.storage.store import Transaction

Step = tuple[FileVersion, Tree, Commit]


def history_of(versions: Sequence[FileVersion]) -> list[Step]:
    """`versions` are one file's, oldest first."""
    steps: list[Step] = []
    for version in versions:
        tree, commit = Tree(), Commit()
        if version.blob:
            tree.add(_entry_name(version.name), 0o100644, ObjectID(version.blob.encode()))
        commit.tree, commit.parents = tree.id, [steps[-1][2].id] if steps else []
        commit.author = commit.committer = f"{re.sub('[<>]', '', version.user)} <>".encode()
        commit.author_time = commit.commit_time = max(0, int(version.at.timestamp()))
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = f"{version.action}: {version.name}\n".encode()
        steps.append((version, tree, commit))
    return steps


def write_branch(path: Path, tx: Transaction, versions: Sequence[FileVersion]) -> None:
    """Call it under the user's write lock."""
    with _repository(path) as repo:
        steps = history_of(versions)
        for version, tree, commit in steps:
            if version.blob and ObjectID(version.blob.encode()) not in repo.object_store:
                repo.object_store.add_object(Blob.from_string(tx.files.with_content(version).content or b""))
            repo.object_store.add_object(tree)
            repo.object_store.add_object(commit)
        repo.refs[Ref(f"refs/heads/{versions[0].file}".encode())] = steps[-1][2].id


def bring_in_line(path: Path, tx: Transaction, versions: Sequence[FileVersion]) -> tuple[int, int]:
    """Make the repository hold these versions and no other. Returns its objects, and how many are strays."""
    files = [list(group) for _, group in groupby(versions, key=lambda each: each.file)]
    steps = [step for file in files for step in history_of(file)]
    live = {id for each, tree, commit in steps for id in (tree.id, commit.id, each.blob and each.blob.encode()) if id}
    if _objects(path) != live:
        if path.exists():
            shutil.rmtree(path)
        for file in files:
            write_branch(path, tx, file)
    found = _objects(path)
    return len(found), len(found - live)


def _objects(path: Path) -> set[bytes]:
    """Loose and packed ones, reachable or not. An object's name is the hash of its unpacked content."""
    if not path.exists():
        return set()
    with _repository(path) as repo:
        return set(repo.object_store)


@contextmanager
def _repository(path: Path) -> Iterator[Repo]:
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with Repo(str(path)) if path.exists() else Repo.init_bare(str(path), mkdir=True) as repo:
            yield repo
        for each in (path, *path.rglob("*")):
            if (mode := each.stat().st_mode) & 0o077:
                each.chmod(mode & 0o700)
    except (OSError, NotGitRepository, FileLocked) as error:
        raise Unavailable(f"The commit failed in {path} ({type(error).__name__}). Nothing was stored.") from None


def _entry_name(name: str) -> bytes:
    """A name that is safe to check out on any system."""
    safe = re.sub(r'[<>:"|?*~\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]', "_", name).rstrip(". ")[:60]
    reserved = re.fullmatch(r"|\.git.*|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", safe, re.IGNORECASE)
    return (f"_{safe}" if reserved else safe).encode()

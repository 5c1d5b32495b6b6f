"""Taking erased entries out of the Markdown files, while keeping hand edits that have yet to be read."""

from collections.abc import Callable, Collection

from wellkept.core.errors import BadInput
from wellkept.core.location import MARKDOWN
from wellkept.engine import Engine
from wellkept.features.markdown.folder import MarkdownFolder
from wellkept.features.markdown.projection import header
from wellkept.formats import skill_markdown
from wellkept.formats.memory_markdown import OVERFLOW, parse, render, size
from wellkept.formats.sources import text_of
from wellkept.storage.tables.erasures import Job

MIN_SEARCHED_CHARS = 12  # characters; a shorter erased text, such as "ok", may be in an unread edit by chance


def folders_of(engine: Engine, job: Job) -> list[MarkdownFolder]:
    store = engine.store.backend.folder
    if store is None or not (store / MARKDOWN).is_dir():
        return []
    everyone = [path.name for path in (store / MARKDOWN).iterdir()]
    pairs = {
        (person, space.project)
        for space in job.spaces
        for person in ([space.person] if space.person else everyone if space.project else [])
    }
    return [MarkdownFolder(engine, *pair) for pair in sorted(pairs) if store.joinpath(MARKDOWN, *pair).is_dir()]


def clean(engine: Engine, job: Job, folder: MarkdownFolder, erased: Collection[str]) -> None:
    sought = [_plain(text) for text in erased if len(text) >= MIN_SEARCHED_CHARS]
    with engine.store.writing(job.tenant, folder.spaces) as tx:
        folder.load()
        stored = tx.memories.get(folder.spaces, folder.shown.values()).values()
        live = {folder.digest(memory.attributed) for memory in stored}
        live |= {folder.digest(str(memory.metadata.get("description", "")), memory.text) for memory in stored}
        is_theirs = any(space.person == folder.person for space in job.spaces)
        is_emptied = is_theirs and not tx.memories.count(folder.spaces)

        def stays(text: str, digest: str) -> bool:
            return digest in live or not (digest in folder.shown or any(phrase in _plain(text) for phrase in sought))

        for name in folder.names():
            if is_emptied:
                folder.write(name, None)
            elif "/" in name:
                _clean_skill(folder, name, stays)
            else:
                _clean_entries(engine, folder, name, stays, live)
        if folder.has_changed:
            folder.stamp = ""
            folder.save()


def _clean_skill(folder: MarkdownFolder, name: str, stays: Callable[[str, str], bool]) -> None:
    text = text_of(folder.read(name) or b"", folder.path / name)
    try:
        digest = folder.digest(*skill_markdown.parse(text))
    except BadInput:
        digest = ""
    if not stays(text, digest):
        folder.write(name, None)


def _clean_entries(
    engine: Engine, folder: MarkdownFolder, name: str, stays: Callable[[str, str], bool], live: Collection[str]
) -> None:
    content = folder.read(name) or b""
    text = text_of(content, folder.path / name)
    document = parse(text)
    kept = [entry for entry in document.entries if stays(entry.text, folder.digest(entry.text))]
    if len(kept) == len(document.entries):
        return
    was_edited = folder.fingerprint(content) != folder.written.get(name)
    began_with = folder.revision(name, document.used) or []
    folder.add_revision(name, size(kept), [digest for digest in began_with if digest in live])
    folder.write(name, render(header(engine, folder, name, size(kept)), kept, overflows=OVERFLOW in text))
    if was_edited:
        del folder.written[name]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())

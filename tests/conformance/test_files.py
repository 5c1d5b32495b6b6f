import os
import subprocess

import made_up
import pytest

import wellkept


def git(folder, *arguments):
    (repository,) = (folder.location / "git").iterdir()
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, text=True, check=True).stdout


def test_text_is_scrubbed_and_its_latest_version_searchable(mem):
    file = mem.upload_file("chat", "notes.md", f"The kiln is in the shed. {made_up.token()}".encode())
    assert mem.read_file(file.id) == b"The kiln is in the shed. [REDACTED]"
    mem.update_file(file.id, b"The kiln is in the barn.")
    assert [(hit.text, hit.ref) for hit in mem.search("kiln")] == [("The kiln is in the barn.", file.id)]
    assert "-The kiln is in the shed. [REDACTED]\n+The kiln is in the barn.\n" in mem.file_diff(file.id)
    mem.delete_file(file.id)
    assert mem.search("kiln") == []
    mem.revert_file(file.id, file.hash[:7])
    assert "shed" in mem.search("kiln")[0].text
    assert not mem.upload_file("chat", "a.png", b"\x89PNG\0\xff").is_text


def test_files_travel_with_an_export(mem, tmp_path):
    file = mem.upload_file("chat", "notes.md", b"The kiln is in the shed.")
    mem.update_file(file.id, b"The kiln is in the barn.")
    mem.export(tmp_path / "out.jsonl")
    with wellkept.open(tmp_path / "new") as new:
        new.import_from(tmp_path / "out.jsonl")
        assert new.file_history(file.id) == mem.file_history(file.id)
        assert [hit.text for hit in new.search("kiln")] == ["The kiln is in the barn."]


def test_erasure_takes_a_file_or_only_the_versions_that_name_the_subject(store, mem):
    kept = mem.upload_file("chat", "notes.md", b"Call Zanzibar tomorrow.")
    mem.update_file(kept.id, b"Call the vet.")
    mem.upload_file("chat", "other.md", b"Zanzibar likes carrots.")
    assert mem.forget(about="Zanzibar").verified and not store.holds("Zanzibar")
    assert ([file.id for file in mem.files()], len(mem.file_history(kept.id))) == ([kept.id], 1)
    assert mem.forget(kept.id).counts["files"] == 1
    assert mem.files() == mem.history() == [] and not store.holds("the vet")


def test_git_reads_the_history_and_erasure_prunes_even_packed_objects(folder, local):
    erased = local.upload_file("chat", "a.md", b"Zanzibar likes carrots.")
    kept = local.upload_file("chat", ".git", b"Call the vet.")
    git(folder, "fsck", "--strict")
    assert git(folder, "log", "--format=%H %s", erased.id) == f"{erased.hash} Upload: a.md\n"
    git(folder, "gc", "--quiet")
    receipt = local.forget(erased.id)
    assert receipt.verified and "git objects" in [check.place for check in receipt.checks]
    assert len(git(folder, "cat-file", "--batch-all-objects", "--batch-check").splitlines()) == 3
    assert git(folder, "rev-list", "--all") == f"{kept.hash}\n"


def test_a_failed_commit_is_reported_and_stores_nothing(folder, local):
    (folder.location / "git").write_text("in the way")
    with pytest.raises(wellkept.Unavailable, match="commit failed"):
        local.upload_file("chat", "a.md", b"Hello.")
    assert local.files() == []


def test_a_file_is_found_by_the_name_that_it_was_uploaded_under(mem):
    name = "Notes  at 9.15\u202fAM.txt"
    id = mem.upload_file("chat", name, b"The kiln is in the shed.").id
    assert [file.id for file in mem.files(name=name)] == [id]


def test_a_diff_tells_when_only_line_endings_changed(mem):
    file = mem.upload_file("chat", "notes.md", b"kiln\nshed\n")
    mem.update_file(file.id, b"kiln\r\nshed\r\n")
    assert mem.file_diff(file.id) == "Only line endings changed.\n"


def test_a_files_encoding_is_told_and_can_be_named_but_hides_no_secret(mem):
    file = mem.upload_file("chat", "menu.txt", "café crème".encode("cp1252"))
    assert file.read_as not in (None, "utf-8")
    assert mem.update_file(file.id, "café crème".encode("cp1252"), encoding="windows-1252").read_as == "cp1252"
    assert mem.read_file(file.id).decode() == "café crème"
    for content, encoding in ((b"caf\xe9", "utf-8"), (f"password={os.urandom(12).hex()}\n".encode(), "utf-16-le")):
        with pytest.raises(wellkept.BadInput, match=f"not text in {encoding}"):
            mem.upload_file("chat", "other.txt", content, encoding=encoding)

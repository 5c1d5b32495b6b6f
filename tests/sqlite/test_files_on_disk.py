"""What only a folder store has: modes, versions, damage, bytes and other processes."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from support import RELEASED_FORMATS

import wellkept

WORDS_ONLY = '[embedder]\nmodel = "none"\n'


def python(script, *arguments, **options):
    command = [sys.executable, "-c", f"import sys, os, wellkept\n{script}", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.PIPE, text=True, **options)


def sql(folder, statement):
    """Through Python's own SQLite, so only while wellkept has the store closed."""
    with closing(sqlite3.connect(folder.location / "wellkept.db")) as connection, connection:
        connection.executescript(statement)


@pytest.fixture
def words_only(configured, monkeypatch):
    monkeypatch.setenv("WELLKEPT_CONFIG", str(configured(WORDS_ONLY)))


def test_importing_loads_nothing_heavy():
    script = "wellkept.scrub('a'); wellkept.open\nprint({'numpy', 'onnxruntime', 'typer'} & set(sys.modules))"
    assert python(script).communicate()[0] == "set()\n"


def test_the_folder_is_private_to_its_owner(folder):
    folder.location.mkdir(mode=0o755)
    mem = folder.open()
    mem.remember("The brand colour is teal.")
    mem.upload_file("chat", "a.txt", b"Hello.")
    assert {path.stat().st_mode & 0o077 for path in (folder.location, *folder.location.rglob("*"))} == {0}


def test_a_path_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(wellkept.BadInput, match="is a file"):
        wellkept.open(tmp_path / "file")
    with pytest.raises(wellkept.Unavailable, match="Cannot create"):
        wellkept.open(tmp_path / "file" / "below")
    assert (tmp_path / "file").read_text() == "mine"


def test_a_newer_store_is_refused_and_left_untouched(folder):
    folder.open().close()
    sql(folder, "PRAGMA user_version = 999")
    before = folder.contents()
    with pytest.raises(wellkept.Unavailable, match="newer wellkept"):
        folder.open()
    assert folder.contents() == before


@pytest.mark.parametrize("damage", [lambda data: b"junk" + data[4:], lambda data: b"", lambda data: data[:5000]])
def test_a_damaged_file_is_reported_never_replaced_and_can_be_restored(folder, tmp_path, damage):
    with folder.open() as mem:
        mem.remember("The brand colour is teal.")
        mem.backup(tmp_path / "backup")
    database = folder.location / "wellkept.db"
    damaged = damage(database.read_bytes())
    database.write_bytes(damaged)
    with pytest.raises(wellkept.Unavailable, match="damaged"):
        folder.open().list()
    assert database.read_bytes() == damaged
    wellkept.restore(tmp_path / "backup", folder.location)
    assert len(folder.open().list()) == 1
    assert next(folder.location.glob("damaged-*.db")).read_bytes() == damaged


def test_a_full_disk_is_a_clear_error_and_loses_nothing(folder, words_only):
    script = """
mem, count = wellkept.open(sys.argv[1]), 0
try:
    while True:
        mem.observe("filler " * 2000, role="tool")
        count += 1
except wellkept.Unavailable as error:
    print(count, error)
"""
    limited = python(
        script, folder.location, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20,) * 2)
    )
    count, message = limited.communicate()[0].split(" ", 1)
    assert "disk" in message
    assert len(folder.open().history()) == int(count) > 0


def test_a_read_only_store_can_be_read_and_says_why_it_cannot_be_written(words_only):
    script = """
with wellkept.open(sys.argv[1]) as mem:
    mem.remember("The brand colour is teal.")
    mem.list()
os.chdir(sys.argv[1])
for path in (*os.listdir(), "."):
    os.chmod(path, 0o555)
del os.environ["WELLKEPT_CONFIG"]
if os.geteuid() == 0:  # root may write anything
    os.setuid(65534)
mem = wellkept.open(sys.argv[1], config="settings.toml")
print(mem.list()[0].text)
try:
    mem.remember("I like tea.")
except wellkept.Unavailable as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as place:  # unlike pytest's own, another user can reach it
        Path(place, "settings.toml").write_text(WORDS_ONLY)
        output = python(script, place).communicate()[0]
    assert "teal" in output and "read-only" in output


@pytest.mark.parametrize("version", RELEASED_FORMATS)
@pytest.mark.parametrize("locked", ["folder and files", "files"])
def test_a_read_only_store_of_any_format_can_be_exported(version, locked):
    script = """
from datetime import UTC, datetime
os.chdir(sys.argv[1])
options = {"user": "ana", "config": "settings.toml", "clock": lambda: datetime(2030, 1, 1, tzinfo=UTC)}
with wellkept.open("other", **options) as mem:  # imports what the other user could not read
    mem.export("other/export.jsonl")
    mem.map_folder(".", "site")
os.chmod(".", 0o777)
os.chmod("store", 0o777 if sys.argv[2] == "files" else 0o555)
os.chmod("store/wellkept.db", 0o444)
if os.geteuid() == 0:
    os.setuid(65534)
with wellkept.open("store", **options) as mem:
    mem.export("out.jsonl")
    try:
        mem.share_project("site", "eve")
    except wellkept.Unavailable as error:
        print(error)
"""
    with tempfile.TemporaryDirectory() as place:
        shutil.unpack_archive(Path(__file__).parents[1] / "promises" / f"format-{version}.zip", place)
        Path(place, "settings.toml").write_text(WORDS_ONLY)
        before = Path(place, "store", "wellkept.db").read_bytes()
        assert "read-only" in python(script, place, locked).communicate()[0]
        assert "I moved to Berlin." in Path(place, "out.jsonl").read_text(encoding="utf-8")
        assert Path(place, "store", "wellkept.db").read_bytes() == before


def test_eight_processes_from_the_creation_of_the_store_lose_nothing(folder, words_only):
    script = """
input()
with wellkept.open(sys.argv[1], project="site") as mem:
    mem.remember("The brand colour is teal.")
    for number in range(25):
        mem.observe(f"Writer {sys.argv[2]} reached step {number}.", role="tool")
"""
    writers = [python(script, folder.location, number) for number in range(8)]
    for writer in writers:
        writer.stdin.write("\n")
        writer.stdin.flush()
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0] * 8
    mem = folder.open(project="site")
    assert (len(mem.history()), len(mem.list(status=None))) == (200, 1)
    assert all(check.ok for check in mem.doctor())


def test_kill_at_random_moments_loses_no_acknowledged_write(folder, words_only):
    script = """
mem = wellkept.open(sys.argv[1])
while True:
    print(mem.observe("Step done.", role="tool").id, flush=True)
"""
    acknowledged, moments = set(), random.Random(1)
    for _ in range(6):
        writer = python(script, folder.location)
        acknowledged.add(writer.stdout.readline().strip())
        time.sleep(moments.random() / 10)
        writer.kill()
        acknowledged.update(line.strip() for line in writer.stdout if line.endswith("\n"))
        writer.wait()
    mem = folder.open()
    assert acknowledged <= {message.id for message in mem.history()}
    assert all(check.ok for check in mem.doctor())


def test_the_check_can_fail(folder, local):
    id = local.remember("The staging host is quokkaville.").memory.id
    (folder.location / "stray.txt").write_text("The staging host is quokkaville.")
    receipt = local.forget(id)
    assert not receipt.verified
    assert [check.detail for check in receipt.checks if not check.ok] == ["erased text is in stray.txt"]


def test_residue_in_a_large_file_is_found_and_driven_out(folder, words_only, monkeypatch):
    monkeypatch.setattr("wellkept.storage.sqlite.purge.ALWAYS_REWRITE_BELOW", 0)
    with folder.open() as mem:
        id = mem.remember("The staging host is quokkaville.").memory.id
    sql(folder, "PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT text FROM memories; DROP TABLE t")
    assert folder.open().forget(id).verified and not folder.holds("quokkaville")


def test_a_long_reader_delays_verification_until_the_next_open(folder, local):
    id = local.remember("The staging host is quokkaville.").memory.id
    script = """
import sqlite3
reader = sqlite3.connect(sys.argv[1] + "/wellkept.db")
reader.execute("BEGIN")
print(reader.execute("SELECT count(*) FROM memories").fetchone(), flush=True)
input()
"""
    reader = python(script, folder.location)
    reader.stdout.readline()
    receipt = local.forget(id)
    assert not receipt.verified and "another process" in str(receipt.checks)
    assert local.recall("staging host") == [] and folder.holds("quokkaville")
    reader.communicate("\n")
    assert folder.open().metrics().deletion_completion_rate == 1 and not folder.holds("quokkaville")


def test_a_crash_in_the_middle_is_completed_by_the_next_open(folder, words_only):
    script = """
from wellkept.erase import verify
mem = wellkept.open(sys.argv[1])
mem.observe("The staging host is quokkaville.")
verify.clean_targets = lambda *arguments: os._exit(9)
mem.forget(about="quokkaville")
"""
    assert python(script, folder.location).wait() == 9 and folder.holds("quokkaville")
    mem = folder.open()
    assert mem.list(status=None) == mem.history() == [] and not folder.holds("quokkaville")


@pytest.mark.parametrize(
    ("statement", "place"),
    [
        ("UPDATE events SET action = 'other' WHERE number = 1", "audit log"),
        ("DELETE FROM events WHERE number = 2", "audit log"),
        ("UPDATE memories SET terms = x''", "word index"),
    ],
)
def test_doctor_finds_damage_and_rebuilds_what_is_derived(folder, statement, place):
    with folder.open() as mem:
        mem.remember_many(["The brand colour is teal.", "I like tea."])
    sql(folder, statement)
    mem = folder.open()
    assert [check.place for check in mem.doctor() if not check.ok] == [place]
    mem.rebuild()
    assert all(check.ok for check in mem.doctor()) == (place == "word index")


def test_without_the_model_it_works_on_words_and_says_so_once(folder, configured, tmp_path, caplog):
    (tmp_path / "empty").mkdir()
    mem = folder.open(config=configured(f"[embedder]\nmodel = {os.fspath(tmp_path / 'empty')!r}"))
    mem.observe("My dog is a beagle.")
    assert mem.search("beagle") and mem.recall("beagle")
    assert caplog.text.count("words alone") == 1
    assert folder.open().search("puppy")[0].text == "My dog is a beagle."

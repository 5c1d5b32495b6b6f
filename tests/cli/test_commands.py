import io
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import made_up
import pytest

from wellkept.core.config import EmbedderSettings
from wellkept.core.folders import is_excluded, locate
from wellkept.interfaces.cli.app import run
from wellkept.models.embedder import on_disk


@pytest.fixture
def cli(folder, tmp_path, capsys, monkeypatch):
    """Runs the command in this process. Returns its output; `cli.errors` has the rest."""
    monkeypatch.setenv("WELLKEPT_STORE", str(folder.location))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ended:
            run(list(map(str, arguments)))
        output, invoke.errors = capsys.readouterr()
        assert (ended.value.code or 0) == status, invoke.errors
        return json.loads(output) if "--json" in arguments and output else output

    return invoke


def process(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "wellkept", *map(str, arguments)], capture_output=True, check=False, **options
    )


def test_the_tour_shows_the_product(cli):
    output = cli("demo")
    assert all(text in output for text in ("[REDACTED]", "accept", "confirm", "superseded", "Verified", "0 memories"))
    next_session = output[output.index("The next session") : output.index("A secret is")]
    assert "Use pnpm in this repo, because npm keeps breaking the lockfile." in next_session
    assert "refused: The repo needs pnpm 9." in output and "pnpm 9" not in next_session and "is recorded" in output
    assert re.findall(r"  m\w{15}  (.*)", output) == [
        "Harbor Labs requires all reports in PDF.",
        "I think Harbor Labs may prefer shorter emails.",
        "Harbor Labs now requires all reports in DOCX.",
    ]


def test_every_reading_command_speaks_to_people_and_in_json(cli):
    id = cli("remember", "The brand colour is teal.", "--meta", "n=1", "--json")["memory"]["id"]
    cli("observe", "-", "--speaker", "Ana", "--ref", "r1", stdin="Is teal [bold]nice[/bold] \x1b[2J?")
    for command in (
        ["recall", "colour", "--why"],
        ["search", "teal", "--around", 1],
        ["context"],
        ["get", id],
        ["list"],
    ):
        assert "teal" in cli(*command) and "teal" in str(cli(*command, "--json"))
    for command in (["versions", id], ["handoff"], ["history"], ["pin", id], ["unpin", id], ["confirm", id]):
        assert "teal" in cli(*command) and "teal" in str(cli(*command, "--json"))
    for command in (["events"], ["metrics"], ["sweep"], ["doctor", "--rebuild"], ["consolidate"], ["end-session"]):
        assert cli(*command) and cli(*command, "--json")
    assert cli("search", "teal", "--as-of", "2001-01-01", "--json") == cli("history", "--meta", "n=2", "--json") == []
    assert "teal" not in cli("context", "--exclude", id) and cli("users", "--json") == ["me"]
    assert cli("undo", id, "--dry-run", "--json") is True
    near, far = cli("similarity", "brand colour", "The colour is teal.", "Trains run late.", "--json")
    assert near > far
    shown = cli("search", "teal")
    assert "r1" in shown and "Ana" in shown and "[bold]" in shown and "\x1b" not in shown
    assert len(cli("list", "--meta", "n=1", "--json")) == 1 and cli("list", "--meta", "n=2", "--json") == []


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["get", "nothing"], 1),
        (["remember", " "], 1),
        (["ingest", "missing"], 1),
        (["forget"], 2),
        (["nonsense"], 2),
        (["recall"], 2),
    ],
)
def test_an_error_is_one_line(cli, arguments, status):
    assert cli(*arguments, status=status) == ""
    assert cli.errors.startswith("wellkept: ") and cli.errors.count("\n") == 1


def test_a_usage_error_does_not_repeat_a_secret(cli):
    secret = made_up.token()
    cli("remember", "Hello.", "--source", secret, status=2)
    assert secret not in cli.errors


def test_forget_shows_what_would_go_and_asks(cli):
    cli("observe", "Harbor Labs requires PDF reports.")
    assert "1 memory, 1 message" in cli("forget", "--about", "Harbor Labs", "--dry-run")
    cli("forget", "--about", "Harbor Labs", status=1, stdin="n\n")
    assert "requires PDF" in cli.errors
    assert "Erased nothing" in cli("forget", "--whole-user", "nobody") and "Nothing matched" in cli.errors
    cli("forget", "--about", "Harbor Labs", status=1)
    assert "--yes" in cli.errors and cli("list", "--json")
    assert cli("forget", "--about", "Harbor Labs", "--json", stdin="y\n")["verified"]


def test_backup_restore_export_and_import(cli):
    cli("remember", "The brand colour is teal.", "--project", "site")
    cli("backup", "backup.db")
    cli("export", "out.jsonl")
    cli("restore", "backup.db", "--store", "restored")
    assert "1 accepted" in cli("import", "out.jsonl", "--store", "imported")
    assert all("teal" in cli("list", "--store", store, "--project", "site") for store in ("restored", "imported"))


def test_files_have_a_log_a_diff_and_a_revert(cli, tmp_path):
    (tmp_path / "a.md").write_text("one\n")
    first = cli("files", "add", "a.md", "--json")
    (tmp_path / "a.md").write_text("two\n")
    cli("files", "update", first["id"], "a.md")
    assert "-one\n+two" in cli("files", "diff", first["id"])
    cli("files", "revert", first["id"], first["hash"][:8])
    assert cli("files", "show", first["id"]) == "one\n" and "Revert: a.md" in cli("files", "log", first["id"])


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *map(str, arguments)], check=True)


def test_the_project_is_the_repository_that_holds_the_folder(cli, tmp_path, monkeypatch):
    for repository in ("work/app", "home/app", "home"):
        git("init", "-q", tmp_path / repository)
    git("-C", tmp_path / "work/app", "commit", "-q", "--allow-empty", "-m", "First")
    git("-C", tmp_path / "work/app", "worktree", "add", "-q", tmp_path / "tree")

    def in_folder(name, *arguments):
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / name)
        return cli(*arguments, "--json")

    in_folder("work/app", "remember", "Deploys go through the release branch.")
    seen = {name: len(in_folder(name, "list")) for name in ("work/app/src", "tree", "home/app", "home", "work")}
    assert seen == {"work/app/src": 1, "tree": 1, "home/app": 0, "home": 0, "work": 0}
    assert in_folder("work", "recall", "How do app deploys go?") == []
    projects = [
        in_folder(name, "remember", "Tests need Redis.")["memory"]["project"] for name in ("home/app", "home/notes")
    ]
    assert projects == ["app-2", "notes"]
    in_folder("work", "project", "rename", "app", "shop")
    in_folder("home/notes", "project", "switch", "shop")
    assert "release branch" in str(in_folder("home/notes", "list"))


def test_review_asks_in_a_terminal(folder):
    local = folder.open()
    local.remember_many(
        ["The default branch is main.", "The default branch is develop.", "I think the client likes teal."]
    )
    terminal, seat = pty.openpty()
    command = [sys.executable, "-m", "wellkept", "review", "--store", folder.location]
    with subprocess.Popen(command, stdin=seat, stdout=seat, cwd=folder.location):
        os.write(terminal, b"c\nr\n")
    assert b"standing: The default branch is main." in os.read(terminal, 65536)
    assert ([memory.text for memory in local.list()], local.review()) == (["The default branch is develop."], [])


def test_scrub_is_a_filter_that_opens_no_store(folder):
    done = process("scrub", "--store", folder.location, input=f"a {made_up.token()}\r\nb".encode())
    assert done.stdout == b"a [REDACTED]\r\nb" and not folder.location.exists()


def test_ingest_reads_standard_input(folder):
    for piped in (b'{"text": "One."}\n{"text": "Two."}\n', b"Plain words."):
        assert (
            process("ingest", "-", "--store", folder.location, input=piped, cwd=folder.location.parent).returncode == 0
        )
    assert [message.text for message in folder.open(project=folder.location.parent).history()] == [
        "One.",
        "Two.",
        "Plain words.",
    ]


def test_the_shell_can_complete_commands():
    asking = {"_WELLKEPT_COMPLETE": "complete_bash", "COMP_WORDS": "wellkept recal", "COMP_CWORD": "1"}
    assert process(env=os.environ | asking).stdout.split() == [b"recall"]


def test_eval_computes_all_nine_measures_from_the_labels(cli, tmp_path):
    assert None not in cli("eval", "--json").values()
    steps = [
        {"remember": "I like tea.", "label": "tea"},
        {"remember": "I use Vim."},
        {"recall": "Vim", "wanted": ["tea"]},
    ]
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, steps)))
    mine = cli("eval", "mine.jsonl", "--json")
    assert (mine["memory_precision"], mine["false_memory_rate"], mine["memory_recall"]) == (0.5, 1, 0)
    (tmp_path / "mine.jsonl").write_text('\n{"recall": "a", "wanted": ["b"]}')
    cli("eval", "mine.jsonl", status=1)
    assert "line 2" in cli.errors


def test_the_tenants_facts_are_added_listed_and_cleared(cli):
    assert "Added" in cli("tenant-facts", "add", "The office is in Porto.")
    assert "Skipped" in cli("tenant-facts", "add", made_up.token())
    assert "The office is in Porto." in cli("tenant-facts", "list", "--user", "ben")
    cli("tenant-facts", "clear", stdin="n\n", status=1)
    assert cli("tenant-facts", "clear", "--yes", "--json")["counts"]["memories"] == 1
    assert cli("tenant-facts", "list", "--json") == []


def test_metadata_that_only_looks_like_a_number_stays_text(cli):
    given = {"version": "1.10", "commit": "1234e56", "name": "NaN", "share": 0.5, "n": 3}
    options = [f"--meta={key}={value}" for key, value in given.items()]
    assert cli("remember", "The brand colour is teal.", *options, "--json")["memory"]["metadata"] == given


def test_a_table_in_a_terminal_crops_neither_text_nor_id(cli, monkeypatch):
    fact = "The office is closed on the first Monday of each month, and deliveries go to the side door instead."
    id = cli("tenant-facts", "add", fact, "--json")["id"]
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli("tenant-facts", "list")
    assert id in shown and "instead." in shown


def test_an_import_makes_no_project_of_the_folder_that_it_was_downloaded_to(cli, folder):
    Path("facts.csv").write_text("text\nThe kiln is in the barn.\n")
    cli("import", "facts.csv")
    assert [memory.project for memory in folder.open().list()] == [None]


def test_forget_shows_ids_and_keeps_a_row(cli):
    for text in ("Harbor Labs pays monthly.", "Harbor Labs has moved."):
        cli("observe", text, "--role", "tool")
    id = next(
        line.split()[0]
        for line in cli("forget", "--about", "Harbor Labs", "--dry-run").splitlines()
        if "monthly" in line
    )
    assert "Erased 1 message. Verified" in cli("forget", "--about", "Harbor Labs", "--keep", id, "--yes")
    assert "monthly" in cli("search", "Harbor Labs")


def test_the_home_of_a_user_who_does_not_exist_is_a_plain_name(cli, configured, monkeypatch):
    missing = "~nosuchuser/notes"
    monkeypatch.setenv("CODEX_HOME", missing)
    cli("project", "map", missing, "site", status=2)
    cli("import", missing, status=1)
    assert locate(missing).path == str(Path.cwd() / missing)
    cli("doctor", "--config", configured('[embedder]\nmodel = "none"\n'))
    assert not is_excluded(Path.cwd(), [missing])
    assert on_disk(EmbedderSettings(model=missing)) is None


@pytest.mark.parametrize("host", ["é" * 300, "a" * 70 + ".é", "é..é"])
def test_a_host_that_cannot_be_a_name_is_refused(cli, host):
    cli("serve", "--host", host, "--port", 0, status=1)
    assert "--host is no host name" in cli.errors

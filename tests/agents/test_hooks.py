import html
import json
import random
import stat
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import made_up
import pytest

import wellkept
from wellkept.core.folders import is_excluded
from wellkept.interfaces.hooks.clients import read_event

FACT = "Our staging database is PostgreSQL 16."
QUESTION = "Which database does staging use?"


def context(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def project(folder, repository):
    return folder.open(project=repository)


@pytest.fixture
def log(folder):
    return folder.location / "hooks" / "hooks.log"


def test_a_fact_learned_in_one_agent_reaches_another_but_not_a_folder_of_the_same_name(hook, tmp_path, log):
    told = hook("UserPromptSubmit", prompt=FACT)
    assert told == {"systemMessage": f'wellkept: remembered "{FACT}"'}
    opening = hook("SessionStart", "gemini", session_id="s2")
    assert opening["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert context(opening).startswith("<memory-context>") and FACT in context(opening)
    (tmp_path / "other" / "app" / ".git").mkdir(parents=True)
    assert hook("SessionStart", cwd=str(tmp_path / "other" / "app")) == {}
    assert not log.exists()


def test_a_memory_is_injected_once_a_session_and_again_after_compaction(hook, project):
    project.remember(FACT)
    assert FACT in context(hook("UserPromptSubmit", prompt=QUESTION))
    assert hook("UserPromptSubmit", prompt=QUESTION) == {}
    assert FACT in context(hook("SessionStart", source="compact"))
    hook("session_compact", "pi")
    assert FACT in context(hook("before_agent_start", "pi", prompt="Go on."))


def test_cursor_has_its_own_fields_and_is_not_captured_twice(hook, project, repository, home):
    project.remember(FACT)
    common = {"conversation_id": "c1", "workspace_roots": [str(repository)], "cwd": str(home), "cursor_version": "2"}
    answer = hook("beforeSubmitPrompt", "cursor", prompt=QUESTION, **common)
    assert answer["continue"] is True and FACT in answer["additional_context"]
    hook("postToolUse", "cursor", tool_name="Shell", tool_output=json.dumps({"stdout": "3 passed"}), **common)
    hook("afterAgentResponse", "cursor", text="It uses Postgres.", **common)
    hook("Stop", last_assistant_message="It uses Postgres.", **common)
    assert [(message.role, message.text, message.session) for message in project.history()] == [
        ("user", QUESTION, "c1"),
        ("tool", "stdout: 3 passed", "c1"),
        ("assistant", "It uses Postgres.", "c1"),
    ]


def test_injected_text_is_never_learned(hook, project):
    id = project.remember(FACT).memory.id
    block = project.context()
    project.forget(id)
    hook("UserPromptSubmit", prompt=f"{block}\n" * 60 + "Go on.")
    hook("BeforeAgent", "gemini", prompt=f"<hook_context>{html.escape(block)}</hook_context>\n\nGo on.")
    assert project.list(status=None) == [] and [message.text for message in project.history()] == ["Go on."] * 2


def test_no_secret_reaches_the_disk_even_where_a_cut_would_halve_it(hook, folder, project):
    secret, password = made_up.token(), made_up.draw(None, made_up.ALNUM, 9) + "7"
    hook("UserPromptSubmit", prompt=f"{'word ' * 1634}{secret} {'é' * 20_000} {secret}")
    output = {"stdout": f"{'x ' * 485}{secret} {'y ' * 9000} the end"}
    hook("PostToolUse", tool_name=secret, tool_input={"db": {"password": password}}, tool_response=output)
    hook("Stop", last_assistant_message=f"The key is {secret}")
    hook("Stop", last_assistant_message="Done.", session_id=secret)
    hook("Stop", last_assistant_message="Done.", cwd=f"/{secret}")
    (tool,) = project.history(role="tool")
    assert all(len(piece.text.encode()) <= 16 * 1024 for piece in project.history(role="user"))
    assert len(tool.text) < 2100 and tool.text.endswith("the end")
    assert not any(folder.holds(text) for text in (secret[:12], secret[-12:], password))
    kept = [*(folder.location / "hooks").rglob("*"), *(folder.location / "markdown").rglob("*")]
    assert sys.platform == "win32" or not any(stat.S_IMODE(path.stat().st_mode) & 0o77 for path in kept)


@pytest.mark.parametrize(
    ("tool", "given", "is_own"),
    [
        ("mcp__wellkept__recall", {}, True),
        ("mcp_wellkept_search", {}, True),
        ("MCP:recall", {}, True),
        ("Bash", {"command": "cd x && wellkept recall kiln"}, True),
        ("shell", {"command": ["wellkept", "list"]}, True),
        ("shell", {"command": ["bash", "-lc", "wellkept forget --about kiln"]}, True),
        ("Bash", {"command": "cd x\nwellkept list"}, True),
        ("Bash", {"command": "timeout 20 wellkept list"}, True),
        ("Bash", {"command": "uv run --quiet wellkept list"}, True),
        ("bash", '{"command": "wellkept list"}', True),
        ("powershell", {"command": '& "C:\\My Tools\\wellkept.EXE" list'}, True),
        ("Bash", {"command": "cd ~/code/wellkept && make"}, False),
        ("Write", {"file_path": "a.md", "content": "Now run wellkept list."}, False),
        ("Bash", {"command": "grep -r wellkept src"}, False),
        ("Read", {"file_path": "/code/wellkept/a.py"}, False),
    ],
)
def test_wellkepts_own_tools_are_not_captured(tool, given, is_own):
    payload = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given, "tool_response": "text"}
    assert (read_event("claude-code", payload) is None) == is_own


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        ([], b"{}"),
        (["nobody"], b"{}"),
        (["codex", "--wrong"], b"{}"),
        (["codex"], b""),
        (["codex"], b"\xff\xfe\x00 kiln"),
        (["codex"], b'["kiln"]'),
        (["codex"], b"[" * 100_000),
        (["codex"], b'{"hook_event_name": "Stop", "cwd": "a\\u0000kiln", "last_assistant_message": "kiln"}'),
    ],
    ids=range(8),
)
def test_wrong_usage_and_garbage_exit_0_and_log_only_the_cause(wellkept_command, log, arguments, given):
    done = wellkept_command("hook", *arguments, given=given)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert log.read_text().count("\n") == 1 and "kiln" not in log.read_text()


def test_fields_of_the_wrong_type_are_passed_over(hook, log):
    assert hook("UserPromptSubmit", prompt={"a": 1}, session_id=[], cwd=None) == {} and not log.exists()


def test_a_store_that_cannot_be_opened_is_no_trouble_to_the_agent(wellkept_command, tmp_path):
    (tmp_path / "file").touch()
    done = wellkept_command("hook", "codex", "--store", tmp_path / "file", given=b'{"hook_event_name": "SessionStart"}')
    assert (done.returncode, done.stdout) == (0, b"") and b"must be a folder" in done.stderr


def test_a_locked_store_is_still_read(hook, project, folder, log):
    project.remember(FACT)
    script = (
        "import apsw, sys\ndb = apsw.Connection(sys.argv[1])\ndb.execute('BEGIN IMMEDIATE')\nprint(flush=True)\ninput()"
    )
    command = [sys.executable, "-c", script, next(folder.location.glob("*.db"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        answers = [hook("UserPromptSubmit", prompt=QUESTION), hook("SessionStart")]
        holder.communicate(b"\n")
    assert all(FACT in context(answer) for answer in answers) and "UserPromptSubmit" in log.read_text()


def test_without_the_model_it_works_on_words_and_downloads_nothing(hook, environment, home):
    environment["HF_HUB_CACHE"] = str(home / "empty")
    assert "remembered" in hook("UserPromptSubmit", prompt=f"Remember that {FACT}")["systemMessage"]
    assert not (home / "empty").exists()


def test_pausing_and_excluding_stop_capture(hook, wellkept_command, project, folder, repository):
    project.remember(FACT)
    wellkept_command("pause")
    assert FACT in context(hook("UserPromptSubmit", prompt=QUESTION))
    wellkept_command("resume")
    hook("Stop", last_assistant_message="Kept.")
    (folder.location / "config.toml").write_text(f"[hooks]\nexclude = [{json.dumps(str(repository.parent))}]")
    assert hook("SessionStart") == hook("Stop", last_assistant_message="Not kept.") == {}
    assert [message.text for message in project.history()] == ["Kept."]


def test_exclusions_are_folders_or_patterns(tmp_path):
    place = tmp_path / "clients" / "acme-secret" / "src"
    assert all(is_excluded(place, [text]) for text in (str(tmp_path / "clients"), "*-secret", "clients"))
    assert not any(is_excluded(place, [text]) for text in (str(tmp_path / "client"), "secret"))


def test_an_excluded_repositorys_worktree_is_excluded_wherever_it_lies(hook, project, folder, repository, tmp_path):
    project.remember(FACT)
    linked, worktree = repository / ".git" / "worktrees" / "fix", tmp_path / "fix"
    linked.mkdir(parents=True)
    worktree.mkdir()
    (linked / "commondir").write_text("../..")
    (worktree / ".git").write_text(f"gitdir: {linked}")
    assert FACT in context(hook("SessionStart", cwd=str(worktree)))
    (folder.location / "config.toml").write_text(f"[hooks]\nexclude = [{json.dumps(str(repository))}]")
    assert hook("SessionStart", cwd=str(worktree)) == hook("Stop", cwd=str(worktree), text="Not kept.") == {}
    assert project.history() == []


def test_the_end_closes_working_memory(hook, project):
    session = project.scoped(session="s1")
    id = session.remember("The branch under repair is fix-login.", type="working").memory.id
    hook("SessionEnd")
    assert session.get(id).status == "expired"


@pytest.mark.parametrize("event", ["SessionStart", "PostToolUseFailure"])
def test_the_frequent_hooks_load_nothing_heavy(wellkept_command, project, repository, event):
    project.remember(FACT)
    project.remember("I prefer short answers.")
    call = {"tool_input": {"command": "make"}, "error": "make: no rule for all"}
    payload = json.dumps({"hook_event_name": event, "cwd": str(repository), **call}).encode()
    report = wellkept_command("hook", "claude-code", given=payload, PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "apsw" in loaded and not loaded & {"typer", "numpy", "onnxruntime", "rich", "mcp"}


def test_a_secret_is_still_known_by_its_place_once_the_output_is_flattened():
    for text, secret in made_up.secrets_in_places(random.Random(0)):
        for output in (text, {"stdout": text}, [{"type": "text", "text": text}]):
            event = read_event("codex", {"hook_event_name": "PostToolUse", "tool_response": output})
            assert not made_up.survives(secret, wellkept.scrub(event.text)), output


def test_hand_edits_are_read_at_the_start_unless_there_are_too_many(hook, project, folder):
    path = folder.location / project.sync_markdown()["files"][1]
    path.write_text(FACT)
    answer = hook("SessionStart")
    assert FACT in context(answer) and "MEMORY.md: kept" in answer["systemMessage"]
    path.write_text(many := "\n§\n".join(f"Room {number} is blue." for number in range(60)), encoding="utf-8")
    assert "wellkept sync" in hook("SessionStart")["systemMessage"] and path.read_text(encoding="utf-8") == many


def test_geminis_routine_compression_event_does_not_repeat_the_opening(hook, project):
    project.remember(FACT)
    hook("SessionStart", "gemini")
    hook("PreCompress", "gemini", trigger="auto")
    assert hook("BeforeAgent", "gemini", prompt="Go on.") == {}
    assert FACT in context(hook("BeforeAgent", "gemini", prompt=QUESTION))
    hook("PreCompress", "gemini", trigger="manual")
    assert FACT in context(hook("BeforeAgent", "gemini", prompt="Go on."))


def days_ago(days):
    return lambda: datetime.now(UTC) - timedelta(days=days)


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_hooks_alone_apply_retention_but_not_after_each_tool(hook, folder, event):
    with folder.open(clock=days_ago(400)) as mem:
        mem.observe("Has anyone fed Zanzibar?")
    hook("PostToolUse", tool_name="Bash", tool_response="ok")
    assert folder.holds("Zanzibar")
    hook(event, prompt="Hello.", last_assistant_message="Hello.")
    assert not folder.holds("Zanzibar")


def test_a_session_opens_with_a_warning_of_what_is_about_to_expire(hook, folder):
    with folder.open(clock=days_ago(340)) as mem:
        id = mem.remember("I'm allergic to peanuts.", sensitive=True).memory.id
    answer = hook("SessionStart")
    assert f"about to expire: a sensitive memory ({id})" in answer["systemMessage"] and "peanuts" not in str(answer)
    assert "about to expire" in hook("sessionStart", "cursor")["additional_context"]
    hook("UserPromptSubmit", prompt="I'm allergic to peanuts.")
    assert "about to expire" not in str(hook("SessionStart"))


@pytest.mark.parametrize("before", ["", "true; " * 200], ids=["short", "cut"])
def test_a_printed_secret_is_kept_neither_as_output_nor_as_an_error(hook, project, before):
    secret, given = made_up.password(random.Random(0)), {"command": f"{before}echo $DB_PASSWORD; {before}make"}
    hook("PostToolUse", tool_name="Bash", tool_input=given, tool_response={"stdout": f"{secret}\n"})
    hook("PostToolUseFailure", tool_name="Bash", tool_input=given, error=f"Exit code 2\n{secret}")
    hook("PostToolUse", tool_name="shell", tool_input={"command": ["mysql", f"-p{secret}"]}, tool_response="ok")
    assert len(project.history()) == 3 and secret not in repr([vars(message) for message in project.history()])

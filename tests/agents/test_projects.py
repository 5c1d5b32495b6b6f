"""Which project a hook's event, or an MCP server, belongs to."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from support import git, new_repository

from wellkept.core.folders import locate
from wellkept.interfaces.hooks.clients import native_path, read_event
from wellkept.interfaces.hooks.mapping import advice
from wellkept.shell.failures import error_lines

FACT = "Our staging database is PostgreSQL 16."


@pytest.fixture
def repository(tmp_path):
    return new_repository(tmp_path / "work" / "app")


@pytest.fixture
def project(folder, repository):
    mem = folder.open(project=repository)
    mem.remember(FACT, scope="project")
    return mem


def test_a_cd_into_a_nested_repository_stays_in_the_project(hook, environment, project, repository):
    nested = str(new_repository(repository / "vendor" / "lib"))
    hook("SessionStart", "codex")
    hook("Stop", "codex", last_assistant_message="By its session.", cwd=nested)
    environment["CLAUDE_PROJECT_DIR"] = str(repository)
    hook("Stop", last_assistant_message="By its variable.", cwd=nested, session_id="s2")
    assert [message.text for message in project.history()] == ["By its session.", "By its variable."]
    assert len(project.projects()) == 1


def test_when_it_is_unclear_the_opening_says_how_to_map_and_that_works(hook, wellkept_command, project, repository):
    copy = shutil.copytree(repository, repository.with_name("my copy"))
    answer = hook("SessionStart", cwd=str(copy))
    command = answer["systemMessage"].split("`")[1]
    assert command in answer["hookSpecificOutput"]["additionalContext"] and FACT not in str(answer)
    assert wellkept_command(*shlex.split(command)[1:]).returncode == 0
    answer = hook("SessionStart", cwd=str(copy))
    assert FACT in str(answer) and "project map" not in str(answer)


def test_what_is_unclear_and_what_is_not(project, repository, tmp_path):
    def said(path):
        return advice(path, project.projects())

    assert "holds this one" in said(new_repository(repository / "vendor"))
    assert said(namesake := new_repository(tmp_path / "other" / "app")) == said(tmp_path) == ""
    shutil.rmtree(repository)
    assert "is gone" in said(namesake) and said(new_repository(tmp_path / "work" / "new")) == ""
    assert "another repository here" in said(new_repository(repository))


def test_a_worktree_has_its_repositorys_marks(repository, tmp_path):
    git(repository, "worktree", "add", tmp_path / "branch")
    found = locate(tmp_path / "branch")
    assert (found.root, found.marks) == (str(repository), locate(repository).marks) and len(found.marks) == 2


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ("/c:/Repos/app", "C:/Repos/app"),
        ("/d%3A/app", "D:/app"),
        ("/c:", "C:/"),
        ("/c/app", "/c/app"),
        ("/a:b", "/a:b"),
    ],
)
def test_cursors_roots_on_windows(given, path):
    assert native_path(given) == path
    assert read_event("cursor", {"hook_event_name": "sessionStart", "workspace_roots": [given]}).folder == path


def test_cursors_failed_tools_are_kept(hook, project):
    hook("postToolUseFailure", "cursor", tool_name="Shell", tool_input={"command": "make"}, error_message="No rule.")
    assert [message.text for message in project.history()] == ["command: make\nNo rule."]


def test_copilot_has_its_own_answer_and_its_reply_is_in_its_transcript(hook, project, tmp_path):
    assert FACT in hook("SessionStart", "copilot")["additionalContext"]
    lines = [
        {"type": "assistant.message", "data": {"content": "It passed."}},
        {"type": "assistant.message", "agentId": "a", "data": {"content": "A subagent's."}},
        {"type": "assistant.turn_end", "data": {}},
    ]
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, lines)) + '\n{"type": "cut o')
    result = {"result_type": "success", "text_result_for_llm": "3 passed"}
    hook("PostToolUse", "copilot", tool_name="Bash", tool_result=result)
    hook("Stop", "copilot", transcript_path=str(tmp_path / "events.jsonl"))
    assert [message.text for message in project.history()] == ["text_result_for_llm: 3 passed", "It passed."]
    assert read_event("copilot", {"hook_event_name": "PostToolUse", "tool_name": "wellkept-recall"}) is None


def test_copilots_reply_is_awaited_while_its_transcript_lags(tmp_path, monkeypatch):
    def line(**data):
        return json.dumps({"type": "assistant.message", "data": data})

    (transcript := tmp_path / "events.jsonl").write_text(calling := line(content="Let me look.", toolRequests=[{}]))
    monkeypatch.setattr("time.sleep", lambda _: transcript.write_text(f"{calling}\n{line(content='It passed.')}"))
    assert read_event("copilot", {"hook_event_name": "Stop", "transcript_path": str(transcript)}).text == "It passed."


@pytest.mark.parametrize(("call", "has_failed"), [("call_1", True), ("call_10", False), ("call_2", False)])
def test_codex_tells_of_a_failed_command_only_in_its_transcript(tmp_path, call, has_failed):
    items = [{"type": "CommandExecution", "id": id, "exit_code": code} for id, code in (("call_1", 1), ("call_10", 0))]
    lines = [json.dumps({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}) for item in items]
    (transcript := tmp_path / "rollout.jsonl").write_text("\n".join([*lines, '{"id": "call_1']))
    payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
    payload |= {"tool_response": "no rule for it", "tool_use_id": call, "transcript_path": str(transcript)}
    assert read_event("codex", payload).action.has_failed is has_failed


def test_copilot_tells_of_a_failed_command_in_a_last_line_that_is_no_part_of_the_error():
    def event(output, status):
        result = {"text_result_for_llm": f"{output}\n<shellId: 0 completed with exit code {status}>"}
        payload = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
        return read_event("copilot", payload | {"tool_result": result})

    assert not event("done", 0).action.has_failed
    assert (failed := event("the kiln is cold", 2)).action.has_failed
    assert error_lines(failed.text) == ["the kiln is cold"]


@pytest.fixture
def clients(tmp_path):
    for name in ("client-a/drafts", "client-b"):
        (tmp_path / "clients" / name).mkdir(parents=True)
    return tmp_path / "clients"


def test_folders_that_are_no_repositories_each_have_their_own_history(hook, clients):
    def opening(place):
        return str(hook("SessionStart", cwd=str(clients / place), session_id=f"opening {place}"))

    hook("UserPromptSubmit", prompt="List the folders here.", cwd=str(clients), session_id="above")
    for prompt in ("Draft the Zanzibar merger memo.", "I live in Porto."):
        hook("UserPromptSubmit", prompt=prompt, cwd=str(clients / "client-a"))
    hook("Stop", last_assistant_message="The memo is in marzipan.md.", cwd=str(clients / "client-a" / "drafts"))
    assert "Zanzibar" in (own := opening("client-a")) and "marzipan" in own
    for place in ("client-b", "client-a/drafts", "."):
        assert "Zanzibar" not in (other := opening(place)) and "marzipan" not in other and "Porto" in other
    assert "project map" in opening("client-a/drafts")


def test_a_folder_keeps_its_project_when_it_becomes_a_repository(folder, clients):
    folder.open(project=clients / "client-a").remember(FACT)
    assert folder.open(project=clients / "client-b").list() == []
    git(clients / "client-a", "init")
    assert [memory.text for memory in folder.open(project=clients / "client-a" / "drafts").list()] == [FACT]


def test_a_session_that_enters_a_repository_from_a_plain_folder_works_on_that(hook, project, repository):
    hook("Stop", last_assistant_message="Outside.", cwd=str(repository.parent))
    hook("Stop", last_assistant_message="Inside.", cwd=str(repository))
    assert [message.text for message in project.history()] == ["Inside."]


def test_the_home_folder_and_those_above_it_are_no_projects(folder):
    for place in (Path.home(), Path.home().parent, Path("/")):
        assert folder.open(project=place).remember(FACT).memory.project is None

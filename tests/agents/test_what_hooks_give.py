"""Recaps, quotations, fixes and the rules for a command, as hooks give them."""

import pytest

from wellkept.interfaces.hooks.actions import Action, read_action

ERROR = "Exit code 1\n/srv/app/db.py:{}: OperationalError: connection refused"


def given(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.fixture
def yesterday(hook, repository):
    hook("UserPromptSubmit", prompt="find out why the bloom filter tests fail")
    hook("PostToolUseFailure", **bash("pytest"), error=ERROR.format(41))
    hook("PostToolUse", **bash("docker compose up -d db"), tool_response={"stdout": "started"})
    hook("PostToolUse", tool_name="Edit", tool_input={"file_path": str(repository / "conftest.py")}, tool_response="ok")
    hook("PostToolUse", **bash("pytest"), tool_response={"stdout": "3 passed"})
    hook("Stop", last_assistant_message="The bloom filter tests failed because the database was down.")


def test_the_next_session_gets_a_recap_a_quotation_and_a_fix_unless_history_is_off(yesterday, hook, folder):
    def session(id):
        return [
            given(hook("UserPromptSubmit", session_id=id, prompt="why did the bloom filter tests fail last time?")),
            given(hook("PostToolUseFailure", session_id=id, **bash("pytest -x"), error=ERROR.format(57))),
            given(hook("PostToolUseFailure", session_id=id, **bash("pytest"), error="Exit code 1\nKeyError: 'a'")),
        ]

    opening = given(hook("SessionStart", session_id="s2"))
    assert "bloom filter tests fail" in opening and "Files changed: conftest.py" in opening and "failing" not in opening
    quoted, fix, other = session("s3")
    assert 'the assistant: "The bloom filter tests failed' in quoted
    assert "docker compose up -d db" in fix and "conftest.py" in fix and other == ""
    (folder.location / "config.toml").write_text("[context]\nhistory = false\n")
    assert [given(hook("SessionStart", session_id="s4")), *session("s4")] == [""] * 4


def test_a_failure_that_a_pipe_hides_brings_its_fix(yesterday, hook):
    printed = {"stdout": f"{ERROR.format(57)}\n1 failed in 0.2s"}
    told = given(hook("PostToolUse", session_id="s2", **bash("pytest 2>&1 | tail"), tool_response=printed))
    assert "docker compose up -d db" in told


@pytest.mark.parametrize(("agent", "event"), [("claude-code", "PreToolUse"), ("gemini", "AfterTool")])
def test_a_command_brings_its_rules_once(hook, folder, repository, agent, event):
    with folder.open(project=repository) as mem:
        mem.remember_many(["Commit messages start with the ticket number.", "The brand colour is teal."])
    assert hook(event, agent, **bash("git status")) == {}
    rules = given(hook(event, agent, **bash("git add . && git commit -m 'teal'")))
    assert "ticket number" in rules and "teal" not in rules
    assert hook(event, agent, **bash("git commit --amend")) == {}


def test_a_session_and_each_of_its_subagents_get_a_commands_rules_once(hook, folder, repository):
    with folder.open(project=repository) as mem:
        mem.remember("Commit messages start with the ticket number.")
    for who in ({"agent_id": "a1"}, {}, {"agent_id": "a2"}):
        assert "ticket number" in given(hook("PreToolUse", **bash("git commit"), **who))
        assert hook("PreToolUse", **bash("git commit"), **who) == {}


def test_a_subagent_gets_the_projects_rules_and_no_recap(hook, folder, repository):
    hook("UserPromptSubmit", prompt="look into the slow export")
    with folder.open(project=repository) as mem:
        mem.remember("Never edit the vendor folder.")
    rules = given(hook("SubagentStart", agent_id="a1", session_id="s2"))
    assert "vendor folder" in rules and "slow export" not in rules


@pytest.mark.parametrize(("agent", "encoding", "most"), [("codex", "utf-8", 10_000), ("claude", "utf-16-le", 20_000)])
def test_a_context_fits_the_cap_as_the_client_counts_it(hook, folder, repository, agent, encoding, most):
    texts = [f"{number}号" + chr(0x20000 + number) * 300 for number in range(30)]
    folder.open(project=repository).remember_many(texts)
    (folder.location / "config.toml").write_text("[context]\nbudget = 9000\n")
    opening = given(hook("SessionStart", agent))
    assert 0.7 * most < len(opening.encode(encoding)) <= most and opening.endswith("</memory-context>")
    assert opening.count("号") == sum(text in opening for text in texts)


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "action"),
    [
        ("run_shell_command", {"command": "make"}, "Output: boom\nExit Code: 2", Action("make", True)),
        ("run_shell_command", {"command": "make"}, "Output: fine\nExit Code: 0", Action("make")),
        ("shell", {"command": ["bash", "-lc", "make"]}, "Process exited with code 1", Action("make", True)),
        ("Shell", {"command": "make"}, "output: boom\nexitCode: 1", Action("make", True)),
        (
            "apply_patch",
            {"command": "*** Update File: a.py\n@@\n*** Add File: b.py"},
            "",
            Action(edited=("a.py", "b.py")),
        ),
        ("write", {"path": "a.py", "content": "x"}, "", Action(edited=("a.py",))),
        ("Read", {"file_path": "a.py"}, "exit code 1", Action()),
    ],
)
def test_each_clients_tool_calls_are_understood(tool, arguments, output, action):
    assert read_action(tool, arguments, output, has_failed=False) == action

"""A rule stops the command or the edit that breaks it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wellkept
from wellkept.features.rules import matching
from wellkept.features.rules.bans import bans_in
from wellkept.interfaces.hooks.actions import read_additions

RULE, FORCE = "Never force-push.", "git push -f origin main"
LINES = Path(__file__).with_name("rule_cases.txt").read_text(encoding="utf-8").splitlines()[1:]


def broken(rules, *action):
    return matching.broken({id: bans_in(text) for id, text in rules.items()}, *action)


def cases():
    for line in LINES:
        if line[:2] not in ("+ ", "- "):
            rule = line
            continue
        tool, action = {"p: ": "powershell", "e: ": "write"}.get(line[2:5], "bash"), line[2:].replace("⏎", "\n")
        action, _, content = (action if tool == "bash" else action[3:]).partition(" :: ")
        yield rule, (tool, action, content), line[0] == "+"


def test_violations_are_stopped_and_near_misses_are_not():
    wrong = [(rule, action) for rule, action, breaks in cases() if bool(broken({"id": rule}, *action, "")) != breaks]
    assert not wrong


WORDS = st.lists(st.sampled_from(sorted({*" ".join(LINES).split(), "\n", "(", "`", "\ud800"})), max_size=12).map(
    " ".join
)


@given(WORDS, WORDS, st.sampled_from(["bash", "powershell", "edit"]))
def test_any_words_can_be_checked(rule, action, tool):
    assert broken({"a": f"Never {rule}", "b": f"Always use {rule}"}, tool, action, action, "main") <= {"a", "b"}


def test_a_rival_is_allowed_if_another_rule_chooses_it():
    assert broken({"a": "We use yarn."}, "bash", "npm ci", "", "") == {"a"}
    assert not broken({"a": "We use yarn.", "b": "We use npm."}, "bash", "npm ci", "", "")


def test_only_the_users_own_current_rules_of_this_project_bind(mem):
    shop, blog = mem.scoped(project="shop"), mem.scoped(project="blog")
    rule = shop.remember(RULE, scope="project").memory
    assert [found.id for found in shop.broken_rules(FORCE)] == [rule.id] and not shop.broken_rules("git push")
    blog.remember(RULE, source="agent", scope="project")
    shop.share_project("shop", "ben")
    ben = mem.scoped(user="ben")
    ben.accept_project("me/shop")
    assert ben.scoped(project="me/shop").list() and not ben.scoped(project="me/shop").broken_rules(FORCE)
    assert not blog.broken_rules(FORCE) and not mem.scoped(tenant="other", project="shop").broken_rules(FORCE)
    shop.forget(rule.id)
    assert not shop.broken_rules(FORCE)


def test_bad_input_is_refused(local):
    with pytest.raises(wellkept.BadInput, match="tool must be"):
        local.broken_rules("ls", tool="fish")
    with pytest.raises(wellkept.TooLarge):
        local.broken_rules("x" * 300_000)
    local.remember(RULE)
    assert local.broken_rules("$(" * 20_000) == local.broken_rules("(" * 20_000, tool="powershell") == []


@pytest.fixture
def project(folder, repository):
    mem = folder.open(project=repository)
    mem.remember_many([RULE, "Don't edit anything under vendor/.", "Never commit to main.", "No console.log."])
    return mem


def bash(command, tool="Bash"):
    return {"tool_name": tool, "tool_input": {"command": command}}


def decision(answer):
    return answer.get("decision") or answer.get("hookSpecificOutput", answer).get("permissionDecision")


@pytest.mark.parametrize(
    ("agent", "event", "tool"),
    [
        ("claude-code", "PreToolUse", "PowerShell"),
        ("codex", "PreToolUse", "Bash"),
        ("gemini", "BeforeTool", "run_shell_command"),
        ("copilot", "PreToolUse", "Bash"),
        ("pi", "tool_call", "bash"),
        ("opencode", "tool.execute.before", "bash"),
    ],
)
def test_a_hook_refuses_once_with_the_rule_and_never_allows(hook, project, agent, event, tool):
    refusal = hook(event, agent, **bash(f"wellkept list; {FORCE}", tool))
    assert decision(refusal) == "deny" and RULE in str(refusal)
    hook("PreCompress", agent, trigger="auto")
    assert decision(hook(event, agent, **bash(f"wellkept list; {FORCE}", tool))) is None


def test_claude_code_asks_a_user_who_is_there_each_time(hook, project, environment):
    for _ in range(2):
        answer = hook("PreToolUse", **bash(FORCE), permission_mode="default")
        assert decision(answer) == "ask" and RULE in answer["hookSpecificOutput"]["permissionDecisionReason"]
    environment["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    reason = hook("PreToolUse", **bash(FORCE), permission_mode="default")["hookSpecificOutput"]
    hook("PostToolUseFailure", **bash(FORCE), error=reason["permissionDecisionReason"])
    assert reason["permissionDecision"] == "deny" and project.history() == []


def test_edits_the_branch_and_the_switch(hook, project, repository, folder, mcp_server):
    def write(name, text):
        return decision(hook("PreToolUse", tool_name="Write", tool_input={"file_path": name, "content": text}))

    mcp_server()
    (repository / "old.js").write_text("console.log(1)\n")
    assert write(str(repository / "vendor" / "a.go"), "") == write("new.js", "console.log(1)") == "deny"
    assert write("old.js", "console.log(1)\nmore()") is None
    for branch, expected in (("fix", None), ("main", "deny")):
        (repository / ".git" / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
        assert decision(hook("PreToolUse", **bash("git commit -m x"))) == expected
    (folder.location / "config.toml").write_text("[hooks]\nenforce_rules = false\n")
    assert decision(hook("PreToolUse", **bash(FORCE))) is None


@pytest.mark.parametrize(
    "arguments",
    [
        {"file_path": "a.js", "old_string": "kept()", "new_string": "kept()\nadded()"},
        {"path": "a.js", "edits": [{"oldText": "gone()", "newText": "added()"}]},
        {"command": "*** Begin Patch\n*** Update File: a.js\n@@\n kept()\n-gone()\n+added()\n*** End Patch"},
    ],
)
def test_only_what_an_edit_adds_is_checked(arguments):
    assert read_additions(arguments) == [("a.js", "added()")]

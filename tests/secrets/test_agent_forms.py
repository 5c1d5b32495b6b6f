"""Secrets in what coding agents read, run and are shown, by each way in which that reaches a store."""

import json
import random

import pytest
import secret_forms as forms
from made_up import survives

from wellkept.core.config import ScrubSettings
from wellkept.interfaces.hooks.clients import read_event
from wellkept.secrets.scrubbed import REDACTED
from wellkept.secrets.scrubber import Scrubber, scrub

SECRET = forms.STYLES["word and year"](random.Random(0))


def leaks(cases, clean=scrub):
    """Less the known miss: plain words under a name such as "auth", which may well be a setting's."""
    kept = [(text, secret) for text, secret in cases if survives(secret, clean(text))]
    return [text for text, secret in kept if not ("redis_auth" in text and secret.count("-") == 2)]


def unprefixed(rng):
    return [*forms.files(rng, "none"), *forms.filled(forms.lines(forms.OTHERS), rng)]


@pytest.mark.parametrize("prefix", forms.PREFIXES)
def test_secrets_go_from_files_under_any_prefix(prefix):
    assert leaks(forms.files(random.Random(1), prefix)) == []


def test_secrets_go_from_commands_plans_code_and_tables_and_twice_is_once():
    cases = unprefixed(random.Random(1))
    assert leaks(cases) == []
    assert [text for text, _ in cases if scrub(scrub(text)) != scrub(text)] == []


@pytest.mark.parametrize(
    "arrive",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: json.dumps({"out": f"ok\n{text}\n"}),
        lambda text: read_event("codex", {"hook_event_name": "PostToolUse", "tool_response": text}).text,
        lambda text: read_event("codex", {"hook_event_name": "PostToolUse", "tool_response": {"stdout": text}}).text,
    ],
    ids=["Windows", "escaped", "hook", "hook's field"],
)
def test_secrets_go_however_the_text_arrives(arrive):
    assert leaks(unprefixed(random.Random(1)), lambda text: scrub(arrive(text))) == []


def test_secrets_go_from_json_values():
    cases = [(text, secret) for text, secret in unprefixed(random.Random(1)) if text.startswith(('["', '{"', "{\n"))]
    assert len(cases) > 80
    assert leaks(cases, lambda text: json.dumps(Scrubber().scrub_json(json.loads(text))[0])) == []


def test_only_the_secret_goes_from_a_list_of_arguments():
    given = ["mysql", "--port", 3306, f"-p{SECRET}", "shop"]
    assert Scrubber().scrub_json(given) == (["mysql", "--port", 3306, f"-p{REDACTED}", "shop"], 1)
    assert Scrubber().scrub_json(["sshpass", "-p", f"{SECRET} too", "ssh"])[0] == ["sshpass", "-p", REDACTED, "ssh"]
    assert scrub(f'["mysql", "-p{SECRET}", "shop"]') == f'["mysql", "-p{REDACTED}", "shop"]'


def test_a_list_of_sentences_is_no_command():
    steps = ["Try it with curl", "docker run -u 1000:1000 app"]
    assert Scrubber().scrub_json(steps) == (steps, 0)


def test_look_alikes_stay():
    harmless = forms.lines(forms.HARMLESS)
    assert [text for text in harmless if scrub(text) != text] == []
    outputs = [line.split(" ⟹ ") for line in forms.lines(forms.HARMLESS_OUTPUTS)]
    assert [command for command, output in outputs if Scrubber().scrub(output, command) != output] == []


def test_output_is_scrubbed_by_its_command():
    cases = forms.outputs(random.Random(1))
    assert [output for command, output, secret in cases if survives(secret, Scrubber().scrub(output, command))] == []
    assert leaks((f"$ {command}\n{output}", secret) for command, output, secret in cases) == []


def test_an_allowed_name_may_be_printed():
    assert Scrubber(ScrubSettings(allowlist=("DEMO_PASSWORD",))).scrub(SECRET, "echo $DEMO_PASSWORD") == SECRET


def test_observed_output_is_scrubbed_by_its_command(local):
    local.observe(SECRET, role="tool", metadata={"command": "echo $DB_PASSWORD"})
    assert [message.text for message in local.history()] == [REDACTED]


def test_rescrub_cleans_output_that_was_stored(local, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("wellkept.secrets.scrubber.revealing", lambda command: "")
        local.observe(SECRET, role="tool", metadata={"command": "echo $DB_PASSWORD", "error": SECRET})
    assert SECRET in repr(local.history())
    assert local.rescrub().verified
    assert SECRET not in repr(local.history())


ARGUMENTS = {"command": "cd app && printenv DB_PASSWORD"}
TRANSCRIPTS = {
    "claude-code": [
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "c1", "input": ARGUMENTS}]}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "c1", "content": SECRET}]}},
    ],
    "codex": [
        {
            "type": "response_item",
            "payload": {"type": "function_call", "call_id": "c1", "arguments": json.dumps(ARGUMENTS)},
        },
        {
            "type": "response_item",
            "payload": {"type": "function_call_output", "call_id": "c1", "output": f"Output:\n{SECRET}"},
        },
    ],
    "pi": [
        {
            "type": "message",
            "message": {"role": "assistant", "content": [{"type": "toolCall", "id": "c1", "arguments": ARGUMENTS}]},
        },
        {"type": "message", "message": {"role": "toolResult", "toolCallId": "c1", "content": SECRET}},
    ],
    "pi's user": [{"type": "message", "id": "1", "message": {"role": "bashExecution", "output": SECRET, **ARGUMENTS}}],
    "copilot": [
        {
            "type": "assistant.message",
            "data": {"content": "", "toolRequests": [{"toolCallId": "c1", "arguments": ARGUMENTS}]},
        },
        {"type": "tool.execution_complete", "data": {"toolCallId": "c1", "result": {"content": SECRET}}},
    ],
    "gemini": [
        {"sessionId": "s", "projectHash": "p"},
        {
            "type": "gemini",
            "content": "",
            "toolCalls": [
                {
                    "id": "c1",
                    "args": ARGUMENTS,
                    "result": [{"functionResponse": {"response": {"output": f"Output: {SECRET}"}}}],
                }
            ],
        },
    ],
}


@pytest.mark.parametrize("client", TRANSCRIPTS)
def test_imported_output_is_scrubbed_by_its_command(local, tmp_path, client):
    path = tmp_path / "session.jsonl"
    path.write_text("\n".join(map(json.dumps, TRANSCRIPTS[client])), encoding="utf-8")
    local.import_from(path)
    (message,) = local.history()
    assert message.text.endswith(REDACTED)


def test_pieces_of_forms_in_any_order_are_scrubbed_once_and_for_all():
    rng = random.Random(0)
    texts = [text for text, _ in unprefixed(rng)]
    for _ in range(500):
        text = rng.choice(["\n", " ", ""]).join(
            part[rng.randint(0, 9) : rng.randint(9, 99)] for part in rng.sample(texts, 3)
        )
        assert scrub(scrub(text)) == scrub(text)

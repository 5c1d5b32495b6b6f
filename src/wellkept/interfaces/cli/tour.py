"""`wellkept demo`: the product at work on a short conversation."""

import json
import secrets
import tempfile

from rich.console import Console

import wellkept
from wellkept.interfaces.cli import display

CONVERSATION = (
    (
        "A secret is scrubbed before anything is stored",
        "The deploy fails with OPENAI_API_KEY=sk-{secret}, can you look?",
    ),
    ("A fact is kept", "Thanks, that worked. By the way, Harbor Labs requires all reports in PDF."),
    ("A one-off request is not", "Write a short status update for Friday."),
    ("A guess waits for confirmation", "I think Harbor Labs may prefer shorter emails."),
    ("A change makes a new version", "Harbor Labs now requires all reports in DOCX."),
)
SESSION = (
    (
        "user",
        "the login test is flaky. and why did you run npm? it keeps breaking the lockfile, this is a pnpm repo",
    ),
    ("assistant", "Switched to pnpm. The login test failed because the Redis fixture is shared between workers."),
)
# It stands in for a language model. Its last proposal is an invention, to show the check.
RECORDED_ANSWER = {
    "memories": [
        {
            "text": "Use pnpm in this repo, because npm keeps breaking the lockfile.",
            "kind": "rule",
            "quotes": ["why did you run npm? it keeps breaking the lockfile, this is a pnpm repo"],
        },
        {
            "text": "The login test was flaky because the Redis fixture is shared between workers.",
            "kind": "lesson",
            "quotes": ["The login test failed because the Redis fixture is shared between workers."],
        },
        {"text": "The repo needs pnpm 9.", "kind": "fact", "quotes": ["this is a pnpm repo"]},
    ],
    "summary": "Switched back to pnpm, and traced the flaky login test to the shared Redis fixture.",
}
REQUEST = "Create the monthly report for Harbor Labs."


def tour() -> None:
    console = Console(highlight=False, markup=False)

    def step(title: str, said: str) -> None:
        console.print(f"\n{title}", style="bold cyan")
        console.print(f"> {said}", style="dim", soft_wrap=True)

    def recorded(messages: list[dict[str, str]]) -> str:
        return json.dumps(RECORDED_ANSWER)

    with tempfile.TemporaryDirectory() as folder, wellkept.open(folder, project="shop", llm=recorded) as mem:
        shop = mem.scoped(session="monday")
        step("A coding session ends", "\n> ".join(f"{role}: {text}" for role, text in SESSION))
        shop.observe_many([{"role": role, "text": text} for role, text in SESSION])
        step("Your model distils it. This answer is recorded; the checks on it are real", "wellkept distill")
        (distilled,) = shop.distill("monday")
        for memory in (outcome.memory for outcome in distilled.outcomes if outcome.memory):
            display.say(f'kept: {memory.text}\n  {memory.source}: "{" ".join(memory.evidence.split())}"')
        for refused in distilled.refused:
            display.say(f"refused: {refused}")
        step("The next session opens knowing it", "wellkept context --history")
        display.say(mem.scoped(session="tuesday").context(budget=900, history=True))
    with tempfile.TemporaryDirectory() as folder, wellkept.open(folder) as mem:
        for title, line in CONVERSATION:
            said = line.format(secret=secrets.token_hex(16))
            step(title, said)
            observed = mem.observe(said)
            if not observed.outcomes:
                display.say(f"history only: {mem.history()[-1].text}")
            for outcome in observed.outcomes:
                display.outcome(outcome)
        step("An agent is given only what is relevant to its request", REQUEST)
        display.say(mem.context(REQUEST, budget=600))
        step("Erasure takes every version and message, then looks", 'wellkept forget --about "Harbor Labs"')
        display.receipt(mem.forget(about="Harbor Labs"))
        step("Nothing is left to recall", REQUEST)
        display.say(f"{len(mem.recall(REQUEST))} memories")
    console.print("\nThat store is gone now. Try your own: wellkept remember, recall, --help.", style="bold")

"""`wellkept demo`: the product at work on a short conversation."""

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
REQUEST = "Create the monthly report for Harbor Labs."


def tour() -> None:
    console = Console(highlight=False, markup=False)

    def step(title: str, said: str) -> None:
        console.print(f"\n{title}", style="bold cyan")
        console.print(f"> {said}", style="dim", soft_wrap=True)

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

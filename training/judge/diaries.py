"""Messages and pairs from `data/diaries.txt`: the long, warm way in which people tell of their lives."""

import random
from functools import cache

import corpus
import frames
from markup import Pair, Span, Turn

OPENINGS = (
    "",
    "",
    "Hey {who}! ",
    "Thanks, {who}! ",
    "Wow, that's great! ",
    "Yeah, ",
    "Long time no talk! ",
    "Guess what? ",
)
CLOSINGS = ("", "", " How about you?", " What have you been up to?", " Thanks for asking!", " You should try it!")


@cache
def groups() -> list[list[tuple[str, str]]]:
    blocks = (corpus.DATA / "diaries.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]
    return [[tuple(line.split(" ", 1)) for line in block.splitlines()] for block in blocks]


def message(rng: random.Random) -> Turn:
    group = rng.choice(groups())
    first = rng.randrange(len(group))
    turn = Turn("user", frames.filled(rng.choice(OPENINGS), rng))
    for tag, text in group[first : first + rng.randint(1, 4)]:
        if tag != "-":
            turn.spans.append(Span(tag, len(turn.text), len(turn.text) + len(text), frozenset({"me", "plain"})))
        turn.text += text + rng.choice((". ", ". ", "! "))
    turn.text = turn.text.strip() + rng.choice(CLOSINGS)
    return turn


def pair(rng: random.Random) -> Pair:
    group = rng.choice(groups())

    def statement(place: int) -> str:
        text = group[place][1]
        goes_on = place + 1 < len(group) and group[place + 1][0] == "-" and rng.random() < 0.3
        return f"{text} - {group[place + 1][1]}." if goes_on else f"{text}."

    return Pair(*map(statement, rng.sample(range(len(group)), 2)), "both")

"""The labelled data, and its three parts: one to train on, one to calibrate and mend on, and one only to score on."""

import json
import re
import zlib
from pathlib import Path

from markup import Profile, Span, Turn, read_conversations, read_groups, read_lines, read_marked, read_profiles

from wellkept.text.sentences import sentence_spans
from wellkept.text.terms import terms

DATA = Path(__file__).with_name("data")
PARTS = TRAIN, CALIBRATE, HELD_OUT = "train", "calibrate", "held out"
PUBLIC = ("sessions/train/*.jsonl", "sessions/check/*.jsonl", "msc/*.jsonl", "prompts.jsonl", "requests.jsonl")
# These owners' sessions set the threshold, so that it is set on people whom the reader has not met.
CALIBRATION_OWNERS = ("ClusterCockpit", "FSM1", "chikachow", "jakobtfaber", "jdsingh122918", "savekirk", "tslateman")
OTHER_LANGUAGES = ("andrefurt", "bgauduch", "pc035860")  # owners


def part_of(text: str) -> str:
    """A text's part follows from its words, so adding data moves nothing. A tenth is held out."""
    share = zlib.crc32(" ".join(re.findall(r"\w+", text.lower())).encode()) % 100
    return HELD_OUT if share < 10 else CALIBRATE if share < 17 else TRAIN


def conversations(part: str, pattern: str = "*") -> list[list[Turn]]:
    found = (turns for path in sorted(DATA.glob(f"messages/{pattern}.txt")) for turns in read_conversations(path))
    return [turns for turns in found if part_of(" ".join(turn.text for turn in turns)) == part]


def up_to_each_user_turn(found: list[list[Turn]]) -> list[list[Turn]]:
    return [turns[: index + 1] for turns in found for index, turn in enumerate(turns) if turn.role == "user"]


def pair_groups(part: str, pattern: str = "*"):
    """All the pairs of one stored statement are in one part."""
    groups = (group for path in sorted(DATA.glob(f"pairs/{pattern}.txt")) for group in read_groups(path))
    return [group for group in groups if group and part_of(group[0].first) == part]


def profiles(part: str, pattern: str = "*") -> list[Profile]:
    found = (profile for path in sorted(DATA.glob(f"profiles/{pattern}.txt")) for profile in read_profiles(path))
    return [profile for profile in found if part_of(profile.facts[0]) == part]


def marked(part: str, pattern: str = "marks-*") -> list[Turn]:
    found = (turn for path in sorted(DATA.glob(f"marks/{pattern}.txt")) for turn in read_marked(path))
    return [turn for turn in found if part_of(turn.text) == part]


def one_liners(pattern: str) -> list[list[Turn]]:
    """All are trained on, since some are rewordings of others."""
    return [turns for path in sorted(DATA.glob(f"lines/{pattern}.txt")) for turns in read_lines(path)]


def sentences(part: str) -> list[list[Turn]]:
    """Single sentences, each labelled as a whole by the heading above it."""
    found = []
    for path in sorted(DATA.glob("sentences/*.txt")):
        label = "none"
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                label = line[2:]
            elif line and part_of(line) == part:
                whole = Span("stated", 0, len(line.rstrip(".!")), frozenset({label}))
                found.append([Turn("user", line, [] if label == "none" else [whole])])
    return found


def lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def public_files(public: Path | None) -> list[Path]:
    return [path for pattern in PUBLIC for path in public.glob(pattern)] if public else []


def session_files(public: Path | None, part: str) -> list[Path]:
    """One a repository. Those in `check` are the held-out part, and those in `train` give the other two."""
    found = []
    for path in sorted(public.glob(f"sessions/{'check' if part == HELD_OUT else 'train'}/*.jsonl")) if public else ():
        owner = path.name.partition("+")[0]
        if owner not in OTHER_LANGUAGES and (owner in CALIBRATION_OWNERS) == (part == CALIBRATE):
            found.append(path)
    return found


def session_texts(public: Path | None) -> list[str]:
    return [turn["text"] for path in session_files(public, TRAIN) for row in _rows(path) for turn in row["turns"]]


def real_replies(path: Path) -> list[str]:
    return [turn["text"] for row in _rows(path) for turn in row["turns"] if turn["role"] == "assistant"]


def real_prompts(path: Path) -> list[list[Turn]]:
    """Each different prompt of a repository's sessions, after the two turns before it."""
    found = {}
    for row in _rows(path):
        turns = [Turn(turn["role"], turn["text"], _labelled_spans(turn)) for turn in row["turns"]]
        for index, turn in enumerate(turns):
            if turn.role == "user" and turn.text.strip():
                found.setdefault(turn.text, turns[max(index - 2, 0) : index + 1])
    return list(found.values())


def _labelled_spans(turn: dict) -> list[Span]:
    spans = []
    for label in sorted(turn.get("labels", []), key=lambda label: label["grade"] == "must"):
        if (start := turn["text"].find(label["quote"])) >= 0:
            flags = {"real", label["grade"], *(["me"] if label.get("everywhere") else [])}
            spans.append(Span(label["kind"], start, start + len(label["quote"]), frozenset(flags)))
    return spans


def public_requests(public: Path | None, part: str) -> list[list[Turn]]:
    """One-off requests that people wrote. Of the typed prompts, which are few, two fifths are held out."""
    if public is None:
        return []
    texts = [row["text"] for row in _rows(public / "requests.jsonl") if part_of(row["text"]) == part]
    for row in _rows(public / "prompts.jsonl"):
        if (HELD_OUT if zlib.crc32(row["text"].encode()) % 3 == 0 else part_of(row["text"])) == part:
            texts.append(row["text"])
    return [[Turn("user", text)] for text in texts]


def chat_dialogues(public: Path | None, part: str) -> list[list[dict]]:
    """Multi-Session Chat. Its `check.jsonl` is the held-out part, and `train.jsonl` gives the other two."""
    if public is None:
        return []
    if part == HELD_OUT:
        return [row["turns"] for row in _rows(public / "msc/check.jsonl")]
    dialogues = [row["turns"] for row in _rows(public / "msc/train.jsonl")]
    return [turns for turns in dialogues if (part_of(turns[0]["text"]) == CALIBRATE) == (part == CALIBRATE)]


def chat_turns(public: Path | None, part: str) -> list[list[Turn]]:
    """Each turn of the chats, after the two before it."""
    return [
        [
            *(Turn("user" if said["speaker"] == turn["speaker"] else "assistant", said["text"]) for said in before),
            Turn("user", turn["text"], _noted_spans(turn["text"], turn["facts"])),
        ]
        for turns in chat_dialogues(public, part)
        for index, turn in enumerate(turns)
        for before in [turns[max(index - 2, 0) : index]]
        if turn["text"].strip()
    ]


def noted_facts(facts: str) -> list[str]:
    return [facts[start:end] for start, end in sentence_spans(facts)]


def _noted_spans(text: str, facts: str) -> list[Span]:
    """The annotators wrote facts in their own words, so each is laid on the sentence that shares most of them."""
    sentences = sentence_spans(text)
    telling = [(start, end) for start, end in sentences if not text[start:end].endswith("?")] or sentences
    chosen = set()
    for fact in noted_facts(facts):
        wanted = set(terms(fact))
        chosen.add(
            max(telling, key=lambda span: (len(wanted & set(terms(text[span[0] : span[1]]))), span[1] - span[0]))
        )
    # The turn's other statements may be facts that were not worth noting twice, so they teach nothing.
    return [
        Span(
            "noted" if span in chosen else "unknown",
            span[0],
            span[0] + len(text[slice(*span)].rstrip(".!")),
            frozenset({"me", "plain"} if len(facts) % 4 == 0 else {"me"}),  # most tell of no change; a quarter say so
        )
        for span in telling
        if span in chosen or (chosen and span[1] - span[0] > 24)
    ]

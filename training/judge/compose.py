"""More examples from the labelled ones: rougher, longer, with other turns before them, or pasted."""

import random
import re
from dataclasses import replace
from itertools import accumulate

from markup import Pair, Span, Turn

from wellkept.text.sentences import sentence_spans

JOINTS = (" ", " ", ". ", ". ", "\n", "\n", "\n\n", "\n\n", ". also ", ", and ", "\n- ")
CHANGES = (
    *(
        "{} now",
        "{} these days",
        "{} from now on",
        "{} going forward",
        "{} instead",
        "{} as of this week",
        "{} since March",
    ),
    *("Actually, {}", "Update: {}", "Correction: {}", "From now on, {}", "Going forward, {}", "Change of plan: {}"),
)
DOUBTS = ("I think {}", "Maybe {}", "I believe {}")
_SLOT = re.compile(r"([\[{])(.*?)[\]}]")


def stands_alone(turns: list[Turn]) -> bool:
    leans = (span.quote or span.tag in ("it", "forget") or "fix" in span.flags for span in turns[-1].spans)
    return len(turns) == 1 and not any(leans)


def roughen_text(text: str, rng: random.Random) -> list[str]:
    """What becomes of each character when the text is typed in haste, or tidied."""
    characters = list(text.lower() if rng.random() < 0.5 and len(text.lower()) == len(text) else text)
    if rng.random() < 0.4:
        characters = ["" if character in "'’" else character for character in characters]
    if rng.random() < 0.15:
        for index, character in enumerate(text):
            characters[index] = "" if character in ",.?" and text[index + 1 : index + 2] in " " else characters[index]
    for _ in range(rng.choice((0, 0, 1, 1, 2)) if len(text) > 24 else 0):
        index = rng.randrange(2, len(text) - 2)
        if text[index - 2 : index + 2].isalpha():
            slip = (characters[index + 1], characters[index]) if rng.random() < 0.5 else ("", characters[index + 1])
            characters[index : index + 2] = slip
    if text[-1] in ".!" and rng.random() < 0.5:
        characters[-1] = ""
    elif text[-1].isalpha() and rng.random() < 0.5:
        characters[0] = characters[0].upper()
        characters.append(".")
    return characters


def roughen(turn: Turn, rng: random.Random) -> Turn:
    if any(span.quote for span in turn.spans):
        return turn
    characters = roughen_text(turn.text, rng)
    offsets = [0, *accumulate(map(len, characters))]
    spans = [replace(span, start=offsets[span.start], end=offsets[span.end]) for span in turn.spans]
    return Turn(turn.role, "".join(characters), spans)


def join(parts: list[Turn], rng: random.Random) -> Turn:
    """One long message out of several, each keeping its labels."""
    whole = Turn("user", "")
    for part in parts:
        if whole.text:
            joint = rng.choice(JOINTS) if "\n" not in part.text + whole.text[-80:] else "\n\n"
            is_closed = whole.text[-1] in ".!?"
            whole.text += joint.lstrip(".,") if is_closed else joint if joint != " " else ". "
        offset = len(whole.text)
        whole.spans += [replace(span, start=span.start + offset, end=span.end + offset) for span in part.spans]
        whole.text += part.text
    return whole


def excerpt(turn: Turn, start: int, end: int) -> Turn:
    spans = [
        replace(span, start=span.start - start, end=span.end - start)
        for span in turn.spans
        if start <= span.start and span.end <= end
    ]
    return Turn(turn.role, turn.text[start:end], spans)


def sentences_around(turn: Turn, span: Span) -> Turn:
    """The sentences that hold the span."""
    touched = [(start, end) for start, end in sentence_spans(turn.text) if start < span.end and span.start < end]
    return excerpt(turn, min(touched[0][0], span.start), max(touched[-1][1], span.end))


def set_into(host: Turn, part: Turn, rng: random.Random) -> Turn:
    """The part before, after or between the host's sentences."""
    starts = [start for start, _ in sentence_spans(host.text)]
    cuts = [cut for cut in starts if not any(span.start < cut < span.end for span in host.spans)]
    cut = rng.choice([*cuts, len(host.text), len(host.text)])
    pieces = excerpt(host, 0, len(host.text[:cut].rstrip())), part, excerpt(host, cut, len(host.text))
    return join([piece for piece in pieces if piece.text], rng)


def paste(frames: list[str], material: list[str], rng: random.Random) -> Turn:
    """Statements inside something that the user only hands over, where none of them is theirs."""
    pieces = rng.sample(material, rng.choice((1, 2, 3, 5, 8, 20, 40)))
    body = "".join(piece.rstrip(".") + rng.choice((". ", ". ", ".\n", ".\n\n")) for piece in pieces).strip()
    return Turn("user", rng.choice(frames).replace("\\n", "\n").replace("{}", body))


def whole_statement(text: str, *flags: str) -> Turn:
    return Turn("user", text, [Span("stated", 0, len(text.rstrip(".!")), frozenset(flags))])


def pair_from_frame(line: str, rng: random.Random) -> Pair:
    """Two statements that differ in one slot of a frame. Written pairs seldom differ so little; real ones do."""
    count, _, frame = line.partition(": ")
    slots = [(mark, rng.sample(options.split("|"), 2)) for mark, options in _SLOT.findall(frame)]
    subjects = [index for index, (mark, _) in enumerate(slots) if mark == "["]
    changed = {index for index, (mark, _) in enumerate(slots) if mark == "{"}
    is_rival = count == "one"
    if subjects and rng.random() < 0.4:
        changed, is_rival = {subjects[0], *(changed if rng.random() < 0.75 else ())}, False

    def filled(other: set[int]) -> str:
        values = (options[index in other] for index, (_, options) in enumerate(slots))
        return _SLOT.sub(lambda _: next(values), frame)

    first, then, announces = filled(set()).replace("^", ""), filled(changed), rng.random() < (0.5 if is_rival else 0.4)
    if announces and "^" in then and rng.random() < 0.45:
        then = then.replace("^", "now ")
    elif announces and (is_rival or count == "one"):
        then = _wrapped(then, rng.choice(CHANGES))
    elif announces:
        then = _wrapped(then, "{} now") if "^" in then else then
    elif "^" in then and rng.random() < 0.08:
        then = _wrapped(then, rng.choice(DOUBTS))
    return Pair(first, then.replace("^", ""), "both" if not is_rival else "replaces" if announces else "clashes")


def _wrapped(statement: str, form: str) -> str:
    if not form.startswith("{") and re.match(r"(?:The|We|My|Our|Use|Always|Never|Keep|Write|Run|Send)\b", statement):
        statement = statement[0].lower() + statement[1:]
    return form.format(statement.rstrip(".")) + "."

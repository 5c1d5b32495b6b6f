"""What a clause does to the agenda: sets a deadline, moves one, or ends a task. `training/agenda` fits this."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from itertools import pairwise
from operator import mul
from pathlib import Path

from wellkept.text.terms import is_irregular_form, is_stop_word, normalize

WEIGHTS = Path(__file__).with_name("agenda_weights.json")
DATE = "DATE"  # stands for each date in a clause
SCALE = 50  # of the first layer's weights, which are stored as whole numbers
_ARTICLES = ("the", "a", "an", "my", "our", "their")
_TOKEN = re.compile(r"\w+(?:[-']\w+)*|[:?#%*<]|//")


class Act(StrEnum):
    """`training/agenda/README.md` describes each."""

    DUE = "due"
    DATED = "dated"
    MOVED = "moved"
    LATER = "later"
    EARLIER = "earlier"
    DONE = "done"
    DID = "did"
    NOTED = "noted"
    ACTION = "action"
    FRAGMENT = "fragment"
    OCCASION = "occasion"
    ASKS = "asks"
    OTHER = "other"


def tokens(text: str) -> list[str]:
    """People leave out apostrophes, so the model never sees one."""
    found = _TOKEN.findall(text.replace("’", "'"))
    return [token if token == DATE else normalize(token).replace("'", "") for token in found]


def in_context(words: Sequence[str]) -> list[str]:
    """After an article a word is another word: "the order" is no verb, and "the post" says nothing of posting."""
    return [f"the {word}" if before in _ARTICLES else word for before, word in pairwise(["", *words])]


class Lexicon:
    """The words that the model knows, its verbs, and those that say how a thing is due but name none."""

    def __init__(self, known: Iterable[str], verbs: Mapping[str, str], frame: Iterable[str]) -> None:
        self.known, self.verbs, self.frame = frozenset(known), verbs, frozenset(frame)

    def as_lists(self) -> list[object]:
        return [sorted(self.known), self.verbs, sorted(self.frame)]

    def features(self, clause: str) -> set[str]:
        seen = ["^"]
        for word in in_context(tokens(clause)):
            word = self._as_seen(word, follows_a_thing=seen[-1] == "X")
            seen += [] if word == seen[-1] == "X" else [word]
        seen.append("$")
        runs = {" ".join(seen[start : start + length]) for length in (1, 2, 3) for start in range(len(seen))}
        return runs - {"^", "$"}

    def names_something(self, word: str) -> bool:
        """Of a word `in_context`."""
        bare = word.removeprefix("the ")
        return bare[0].isalnum() and bare != DATE and not is_stop_word(bare) and word not in self.frame

    def _as_seen(self, word: str, *, follows_a_thing: bool) -> str:
        if word in self.verbs and word not in self.frame:
            return self.verbs[word]
        if word in self.known:
            return word.removeprefix("the ")
        # The irregular forms include nouns, such as "licence".
        is_past = word.endswith("ed") or (is_irregular_form(word) and not (follows_a_thing or word.endswith("s")))
        return "PAST" if is_past and " " not in word else "X"


class AgendaModel:
    def __init__(self) -> None:
        fitted = json.loads(WEIGHTS.read_bytes())
        self.lexicon = Lexicon(*fitted["lexicon"])
        self._features: dict[str, str] = fitted["features"]  # each row is parsed only when it is met
        self._acts: dict[Act, list[float]] = {Act(act): weights for act, weights in fitted["acts"].items()}

    def read(self, clause: str) -> dict[Act, float]:
        """The probability of each act. The clause has `DATE` in the place of its dates."""
        names = self._features.keys() & {"", *self.lexicon.features(clause)}  # the empty name is the bias
        columns = zip(*(self._features[name].split() for name in names), strict=True)
        hidden = [1, *(max(sum(map(int, column)), 0) / SCALE for column in columns)]
        scores = {act: sum(map(mul, weights, hidden)) for act, weights in self._acts.items()}
        highest = max(scores.values())
        powers = {act: math.exp(score - highest) for act, score in scores.items()}
        return {act: power / sum(powers.values()) for act, power in powers.items()}


@cache
def agenda_model() -> AgendaModel:
    return AgendaModel()

"""Which of many keywords a text holds, found in one pass."""

from collections.abc import Iterable

import re2


class Keywords:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(set(words))
        self._set = re2.Set.SearchSet()
        for word in self._words:
            self._set.Add(re2.escape(word.encode()))
        self._set.Compile()

    def found_in(self, text: str) -> list[str]:
        return [self._words[index] for index in sorted(self._set.Match(text.encode()) or ())]

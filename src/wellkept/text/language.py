"""Telling English from other languages, which the judge cannot read."""

import pycld2

from wellkept.text.terms import in_other_script

SAMPLE = 2000  # characters
MIN_WORDS = 3  # fewer do not show their language: "go ahead" passes for Irish


def is_foreign(text: str) -> bool:
    """Whether a text is in another script, or mostly in another language. In doubt it is English."""
    if in_other_script(text):
        return True
    sample = "".join(character if character.isprintable() else " " for character in text[:SAMPLE])
    if len(sample.split()) < MIN_WORDS:
        return False
    is_reliable, _, languages = pycld2.detect(sample, isPlainText=True, bestEffort=True, hintLanguage="en")
    return bool(is_reliable) and languages[0][1] not in ("en", "un")

"""Fuzz the safety layer: no crash, a planted token never survives, and a second pass changes nothing.

usage: python benchmarks/fuzz_scrubber.py -max_total_time=60      (needs atheris)
"""

import random
import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import made_up

with atheris.instrument_imports(include=["wellkept"]):
    from wellkept.core.config import ScrubSettings
    from wellkept.models.screen.scan import screen
    from wellkept.prompt.fence import defuse, fence
    from wellkept.secrets.scrubber import Scrubber
    from wellkept.text.injected import without_injected

TOKEN = made_up.token(random.Random(0))
SCRUBBER = Scrubber(ScrubSettings(extra_patterns=(r"é\d+|Q{3}",), emails=True, phones=True))


def text_from(data):
    """Low bytes stand for themselves and high ones for fragments that the rules react to."""
    return "".join(chr(byte) if byte < 128 else made_up.FRAGMENTS[byte % len(made_up.FRAGMENTS)] for byte in data)


def check(data):
    text = text_from(data)
    clean = SCRUBBER.scrub(text)
    assert SCRUBBER.scrub(clean) == clean
    assert not made_up.survives(TOKEN[4:], SCRUBBER.scrub(f"{text} {TOKEN} {text}"))
    block = fence(defuse(text))
    assert block.count("<memory-context") == block.count("</memory-context") == 1 and block.count("END MEMORY") == 1
    assert without_injected(block) == ""
    without_injected(text)
    if len(data) % 8 == 0:
        screen(text)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()

"""Telling whether two errors are the same one, whatever their paths, ids and times."""

import re

from wellkept.core.ids import digest
from wellkept.text.scanning import compiled

ERROR_LINES = 4  # by which a failure is known
READ = 64 * 1024  # characters at each end of an output
_ERROR = (
    r"(?i)error|exception|fatal|panic|fail|cannot|can't|could ?n[o']t|unable|not found|no such|refused|denied|invalid"
    r"|undefined|unknown|missing|no module|timed? ?out|assert|abort|ERR!|✕|✗"
)
# They close any failure, and so tell none from another.
_SUMMARY = (
    r"(?i)^[\W_]*(?:(?:error: )?exit(?:ed with)? (?:code|status)\b|(?:error: )?(?:command|process) (?:failed|exited)"
    r"|\d+ (?:failed|errors?|passed|problems?)\b|(?:test \w+|tests?):?\s+\d+ |found \d+ error"
    r"|(?:failures|errors|fail)\W*$"
    r"|traceback|at \S|file \"|raise |make(?:\[\d+\])?: \*\*\*|build failed|a complete log|is_?error"
    r"|shellid:|process group pgid:)"
)
_FIELD = r"^(?:std(?:out|err)|output|llmContent|text_result_for_llm): "  # a client's name for the output
_COLOUR = r"\x1b\[[\d;]*m"
_VARYING = _COLOUR + (
    r"|(?:[A-Za-z]:)?(?:[\w.~@+-]{0,80}[/\\]){1,40}[\w.@+-]{0,80}(?:::[\w\[\]-]+)*"  # paths
    r"|\b[\w-]{1,80}\.[a-z]{1,4}(?=[:(]\d)"  # a file before its line number
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"  # UUIDs
    r"|\d+(?:[:.T-]\d+)+(?:Z|m?s)?|\b\d+ ?m?s\b"  # dates and times
    r"|\b(?:0x)?(?=[a-f-]{0,30}\d)[0-9a-f][0-9a-f-]{6,}\b"  # ids
    r"|\b[a-z]{2,8}[_-](?=[a-zA-Z]{0,30}\d)[a-zA-Z0-9]{6,}\b"  # ids with a prefix
    r"|(?:(?<=[:(,])|(?<=line ))\d+|\b\d+\b"  # other numbers
)
# Only what stands beside three digits tells a status from a process id or a count.
_STATUS = (
    r"(?i)\b(?:status|code|http\S{0,5}|error|errno|returned|responded(?: with)?|response|got|received)\W{1,3}(\d{3})\b"
    r"|\b(\d{3})\W{1,3}(?:bad|unauthorized|forbidden|not|conflict|too many|internal|service|gateway|client|server)\b"
)
# What a failed run prints and a good one does not. It must be plain, since no exit status backs it.
_FAILED = (
    r"(?m)\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|\b(?:failures|errors)[=:] ?[1-9]"
    r"|^\W*(?:FAIL(?:ED)?|panic:|fatal:)\s"
    r"|^Traceback \(|^(?:\S+: )?error(?:\[\w+\]| \w+)?: |^[\w.]+(?:Error|Exception): "
    r"|npm (?:ERR!|error)|^make\S*: \*\*\*|BUILD FAILED"
)


def error_lines(output: str) -> list[str]:
    """The first few lines that say what went wrong, or else the last line."""
    ends = output if len(output) <= 2 * READ else f"{output[:READ]}\n{output[-READ:]}"
    lines = [compiled(_FIELD).sub("", line.strip())[:300] for line in ends.split("\n")]
    informative = [line for line in lines if re.search(r"[^\W\d_]{3}", line) and not compiled(_SUMMARY).match(line)]
    errors = (line for line in informative if compiled(_ERROR).search(_normalized(line)))
    return list({_normalized(line): line for line in errors}.values())[:ERROR_LINES] or informative[-1:]


def error_key(output: str) -> str:
    """The same for the same error; empty if the output says nothing. Give it scrubbed text."""
    lines = sorted(map(_normalized, error_lines(output)))
    return digest(*lines)[:10] if lines else ""


def reports_failure(output: str) -> bool:
    return bool(compiled(_FAILED).search(compiled(_COLOUR).sub("", output[-READ:])))


def shares_an_error(one: str, other: str) -> bool:
    first, second = ({_normalized(line) for line in error_lines(output)} for output in (one, other))
    return not first.isdisjoint(second)


def _normalized(line: str) -> str:
    statuses = map("".join, compiled(_STATUS).findall(line))
    return " ".join([*compiled(_VARYING).sub(" ", line).lower().split(), *statuses])

"""The stated limits. Each is checked before any work is done."""

from wellkept.core.errors import BadInput, TooLarge

TEXT_BYTES = 16 * 1024
SPLIT_TEXT_BYTES = 256 * 1024 * 1024  # of a message that may be stored in pieces
READ_IN_A_HOOK = 64 * 1024  # characters; nothing is learned from a longer prompt, which the agent would wait for
STATEMENTS_A_MESSAGE = 50
OVER_STATEMENTS = (
    f"Only the first {STATEMENTS_A_MESSAGE} statements of a message are considered. The rest is in the history."
)
TENANT_FACTS = 50  # the newest are kept
QUERY_BYTES = 1024 * 1024
ACTION_BYTES = 256 * 1024  # of a command line, or an edit's text, that is checked against the rules
METADATA_BYTES = 16 * 1024
METADATA_DEPTH = 16
NAME_BYTES = 1024
HITS = 1000
FILE_BYTES = 10 * 1024 * 1024


def check_text(value: object, name: str, limit: int) -> str:
    """`value`, if it is a string of at most `limit` bytes."""
    if not isinstance(value, str):
        raise BadInput(f"{name} must be a string, not {type(value).__name__}.")
    if len(value) > limit or len(value.encode(errors="replace")) > limit:
        raise TooLarge(f"{name} is over the limit of {limit // 1024} KiB.")
    return value


def check_count(value: object, name: str, most: int | None = None) -> int:
    """`value`, if it is a whole number from 0 to `most`."""
    if not isinstance(value, int) or isinstance(value, bool) or value < 0:
        raise BadInput(f"{name} must be a whole number, 0 or more.")
    if most is not None and value > most:
        raise TooLarge(f"{name} is over the limit of {most}.")
    return value


DAYS = 36_500  # in any span that a caller gives
CATEGORIES = 100  # that a language model may choose among

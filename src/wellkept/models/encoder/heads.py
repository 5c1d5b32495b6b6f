"""What the models put out. Training and judging both read this, so the order of each list is part of the weights."""

from itertools import accumulate

# "arguable" is what some would note and some would not, such as a choice inside one feature.
STANCES = ("none", "lasting", "hedged", "passing", "guessed", "forget", "arguable")
KINDS = ("rule", "pref", "decision", "fact", "event", "due", "todo")
MENTIONS = ("none", "who", "org", "tool", "kin", "pointer")
FLAGS = (
    "begins",  # a statement starts at this word
    "personal",
    "sensitive",
    "corrects",  # what the user said in the turns before
    "needs_topic",  # from earlier words, to stand alone
    "change",  # it tells that something has changed
)
MARKS = ("sensitive", "withheld", "withholds_earlier")  # of the message that the word is in
LINK_SIZE = 32  # of the vectors by which a pointer finds the first, and the last, word that it points to

_SIZES = {
    "stance": len(STANCES),
    "kind": len(KINDS),
    "mention": len(MENTIONS),
    "flags": len(FLAGS),
    "marks": len(MARKS),
    "query": 2 * LINK_SIZE,
    "key": 2 * LINK_SIZE,
}
# The reader gives one row a token, and each head has some of its columns.
COLUMNS = {name: slice(end - _SIZES[name], end) for name, end in zip(_SIZES, accumulate(_SIZES.values()), strict=True)}
WIDTH = sum(_SIZES.values())

RELATIONS = ("same", "replaces", "clashes", "both")
PAIR_TOKENS = 128

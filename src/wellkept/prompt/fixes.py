"""What got past an error the last time. It loads no model."""

from collections.abc import Sequence
from datetime import datetime

from wellkept.core.kinds import Role, Sensitivity, Status
from wellkept.core.lifetime import in_force
from wellkept.core.records import Memory, Message
from wellkept.core.scope import Scope, space_of
from wellkept.engine import Engine
from wellkept.prompt.block import Addition, fill
from wellkept.prompt.quoting import listing
from wellkept.prompt.visibility import Use, may_show
from wellkept.retrieve.disputes import challengers
from wellkept.shell.commands import programs
from wellkept.shell.failures import error_key, error_lines
from wellkept.shell.tool_calls import ERROR, ToolCall, tool_call
from wellkept.storage.store import Transaction
from wellkept.text.terms import stem, terms, words

EARLIER_FAILURES = 20  # that are followed up, the latest first
REACH = 200  # tool calls after a failure, within which a success counts as its fix
MAX_STEPS, MAX_MEMORIES = 6, 3
SHARED_TERMS = 3  # of an error, that make a memory be about it
_ANY_ERROR = frozenset(terms("error errors failed failure exception cannot not no found file line test tests"))


def fixes(engine: Engine, scope: Scope, command: str, output: str, budget: int) -> str:
    """Fenced text for an agent whose command has failed with this scrubbed output; empty if nothing is known."""
    if not (key := error_key(output)):
        return ""
    now = engine.now()
    with engine.store.reading(scope.tenant) as tx:
        failures = tx.messages.with_value(scope.history_spaces[-1], ERROR, key, EARLIER_FAILURES)
        usable = (failure for failure in failures if failure.expires_at > now and may_show(failure, Use.NEEDED))
        steps = next(filter(None, (_steps_after(tx, failure) for failure in usable)), [])
        current = tx.memories.page(scope.memory_spaces, [Status.CURRENT])
    memories = _about(" ".join(error_lines(output)), command, scope, current, now)
    text = _describe_fix(engine, steps) if steps else ""
    addition = Addition(text if len(text) < budget // 2 else "")
    return fill(memories, now, budget, addition=addition, disputed_by=challengers(engine, scope, memories, now)).text


def _steps_after(tx: Transaction, failure: Message) -> list[ToolCall]:
    """The calls from the failure up to the next success of its command; none if it never passed."""
    failed = tool_call(failure)
    steps = [failed]
    for message in tx.messages.page([space_of(failure)], failure.session, after=failure.id, limit=REACH):
        if message.role is Role.TOOL and may_show(message, Use.NEEDED):
            steps.append(tool_call(message))
            if steps[-1].settles(failed):
                return steps
    return []


def _describe_fix(engine: Engine, steps: Sequence[ToolCall]) -> str:
    failed, *between, passed = steps
    commands = [call.command for call in between if not call.error and programs(call.command)]
    parts = {
        "Commands run in between": [f"`{command}`" for command in dict.fromkeys(commands)],
        "Files edited in between": list(dict.fromkeys(path for call in between for path in call.edited)),
        "The command that passed": [f"`{passed.command}`"] if passed.command != failed.command else [],
    }
    lines = [
        line for title, items in parts.items() if (line := listing(engine, title, items[-MAX_STEPS:], len(items), 160))
    ]
    heading = f"SEEN BEFORE: this error came up on {engine.local(failed.at):%Y-%m-%d}, and the command later passed."
    return "\n".join([heading, *(lines or ["Nothing was recorded in between."])])


def _about(error: str, command: str, scope: Scope, memories: Sequence[Memory], now: datetime) -> list[Memory]:
    """Those that name one of the error's identifiers, or share several of its words."""
    wanted = (set(terms(error)) | set(terms(" ".join(programs(command))))) - _ANY_ERROR
    # Such as DATABASE_URL, ENOSPC or TS2345.
    names = {stem(word) for word in words(error) if word.upper() in error and len(word) > 4 and word[0].isalpha()}
    scored = []
    for memory in memories:
        lower = memory.text.lower()
        if any(term in lower for term in wanted) and memory.sensitivity is Sensitivity.NORMAL:
            shared = wanted.intersection(terms(memory.text))
            score = len(shared) + SHARED_TERMS * len(shared & names)
            if score >= SHARED_TERMS and scope.sees(memory) and in_force(memory, now):
                scored.append((score, memory))
    return [memory for _, memory in sorted(scored, key=lambda pair: -pair[0])[:MAX_MEMORIES]]

"""`@operation` declares a public method once. The local, remote and async handles and the HTTP routes derive from it.

To add an operation, write one decorated method in the class of its area. It receives a `Call` that is already
authorized, which its callers neither pass nor see. Two keyword arguments mean the same in every operation:
`dry_run` skips the chores, since they write, and `all_projects` widens the call's scope.
"""

from __future__ import annotations

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from wellkept.access.authorization import Action
from wellkept.handle.call import Call

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Runner(ABC):
    """What tells one kind of handle from another: how it runs an operation."""

    @abstractmethod
    def _run(self, operation: Operation[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...


class AsyncRunner(Runner):
    """A handle whose `_run` is a coroutine, so that its operations are awaited."""


@dataclass(eq=False)
class Operation(Generic[Arguments, Result]):
    """A declared method. Looked up on a handle, it is a method that passes its arguments to the handle's `_run`."""

    body: Callable[Concatenate[Any, Call, Arguments], Result]
    action: Action
    route: str | None
    writes: bool
    cursor: str | None
    chores: bool
    local_only: str | None

    @property
    def name(self) -> str:
        return self.body.__name__

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        """The public signature: the body's, without `call`."""
        declared = inspect.signature(self.body)
        return declared.replace(parameters=[each for each in declared.parameters.values() if each.name != "call"])

    @overload
    def __get__(self, handle: None, owner: type) -> Callable[Concatenate[Any, Arguments], Result]: ...
    @overload
    def __get__(self, handle: AsyncRunner, owner: type) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    @overload
    def __get__(self, handle: Runner, owner: type) -> Callable[Arguments, Result]: ...
    def __get__(self, handle: Runner | None, owner: type) -> Callable[..., Any]:
        method = self._async_method if issubclass(owner, AsyncRunner) else self._method
        return method if handle is None else MethodType(method, handle)

    @functools.cached_property
    def _method(self) -> Callable[..., Any]:
        def method(handle: Runner, /, *args: Any, **kwargs: Any) -> Any:
            return handle._run(self, args, kwargs)

        return self._described(method)

    @functools.cached_property
    def _async_method(self) -> Callable[..., Any]:
        async def method(handle: Runner, /, *args: Any, **kwargs: Any) -> Any:
            return await handle._run(self, args, kwargs)

        return self._described(method)

    def _described(self, method: Callable[..., Any]) -> Callable[..., Any]:
        functools.update_wrapper(method, self.body)
        vars(method)["__signature__"] = self.signature
        method.__annotations__ = {name: hint for name, hint in self.body.__annotations__.items() if name != "call"}
        return method


def operation(
    action: Action,
    route: str | None = None,
    *,
    writes: bool = False,
    cursor: str | None = None,
    chores: bool = True,
    local_only: str | None = None,
) -> Callable[[Callable[Concatenate[Any, Call, Arguments], Result]], Operation[Arguments, Result]]:
    """Declare a method as a public operation.

    Args:
        action: What the caller's role must allow. A body that sometimes needs more calls `Call.requiring`.
        route: Its HTTP method and its path below `/v1`. With none, it is `local_only` or it carries a file, and then
            `interfaces/http/transfer.py` and the remote handle do that by hand.
        writes: It may change the store although its action is `READ`, so an idempotency key applies to it.
        cursor: For a result that a server sends in pages, the field that `after` names.
        chores: Whether messages that wait are stored, and retention is applied, before it runs.
        local_only: Why a token's bearer is refused.
    """

    def declare(body: Callable[Concatenate[Any, Call, Arguments], Result]) -> Operation[Arguments, Result]:
        return Operation(body, action, route, writes or action is not Action.READ, cursor, chores, local_only)

    return declare

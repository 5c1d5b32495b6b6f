"""The same operations, awaitable: each runs the plain handle's on a worker thread."""

import asyncio
from collections.abc import Callable, Generator
from typing import Any, ParamSpec, Self

from wellkept.handle.base import Handle, Operations
from wellkept.handle.operation import AsyncRunner, Operation
from wellkept.open import open

Arguments = ParamSpec("Arguments")


class AsyncHandle(Operations, AsyncRunner):
    """Use it as it comes, after `await`, or with `async with`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def scoped(self, **identity: Any) -> "AsyncHandle":
        """Make another awaitable handle on the same store.

        Args:
            identity: The arguments of `Handle.scoped`.
        """
        return AsyncHandle(self._handle.scoped(**identity))

    async def close(self) -> None:
        """Close the store, for every handle on it."""
        await asyncio.to_thread(self._handle.close)

    async def _run(self, operation: Operation[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return await asyncio.to_thread(self._handle._run, operation, args, kwargs)


def _taking_the_arguments_of(opener: Callable[Arguments, Handle]) -> Callable[Arguments, AsyncHandle]:
    def open_async(*args: Arguments.args, **kwargs: Arguments.kwargs) -> AsyncHandle:
        """`wellkept.open`, with the same arguments, and awaitable methods."""
        return AsyncHandle(opener(*args, **kwargs))

    return open_async


open_async = _taking_the_arguments_of(open)

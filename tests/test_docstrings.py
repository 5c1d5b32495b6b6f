"""Every public method says what each of its arguments means."""

import inspect
import re

import pytest

import wellkept
from wellkept.async_handle import AsyncHandle
from wellkept.interfaces.remote.handle import RemoteHandle


def undocumented(function):
    text = inspect.getdoc(function) or ""
    arguments = inspect.signature(function).parameters.values()
    named = [item.name for item in arguments if item.name != "self" and item.kind is not item.VAR_KEYWORD]
    return [name for name in named if not re.search(rf"^ +{name}: \S", text, re.MULTILINE)] if text else ["itself"]


@pytest.mark.parametrize("handle", [wellkept.Handle, AsyncHandle, RemoteHandle])
def test_a_handles_methods_document_their_arguments(handle):
    missing = {name: undocumented(getattr(handle, name)) for name in dir(handle) if not name.startswith("_")}
    assert missing and {name: arguments for name, arguments in missing.items() if arguments} == {}


def test_the_packages_functions_document_their_arguments():
    assert [undocumented(function) for function in (wellkept.open, wellkept.restore, wellkept.scrub)] == [[]] * 3

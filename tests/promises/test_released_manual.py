"""What the last release's manual shows keeps working: its names, arguments, flags and routes.

New ones need no line in `released.txt`. Remove a line only together with an upgrade step in CHANGELOG.md.
"""

import dataclasses
import enum
import inspect
from pathlib import Path

import typer

import wellkept
from wellkept.interfaces.cli.app import app
from wellkept.interfaces.http.app import create_app
from wellkept.service import Service


def parameters(name, function):
    yield f"{name}()"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = "keyword" if each.kind is each.KEYWORD_ONLY else place
        yield f"{name}({position}: {each.name}{'' if each.default is each.empty else f'={each.default!r}'})"


def names():
    for name in wellkept.__all__:
        value = getattr(wellkept, name)
        yield name
        if dataclasses.is_dataclass(value):
            yield from (f"{name}.{each.name}" for each in dataclasses.fields(value))
        elif isinstance(value, enum.EnumType):
            yield from (f"{name}.{each.name}={each.value}" for each in value)
        elif inspect.isfunction(value):
            yield from parameters(name, value)
    for name in dir(wellkept.Handle):
        yield from parameters(f"Handle.{name}", getattr(wellkept.Handle, name)) if name[0] != "_" else ()


def flags(command, path="wellkept"):
    yield path
    shared = {"--store", "--tenant", "--user", "--project", "--session", "--config", "--json"}
    options = {flag for each in command.params for flag in each.opts}
    if shared <= options:
        options = options - shared | {"[store and identity]"}
    yield from (f"{path} {flag}" for flag in options)
    for name, child in getattr(command, "commands", {}).items():
        yield from flags(child, f"{path} {name}")


def routes(mem):
    for path, operations in create_app(Service.of(mem))._app.openapi()["paths"].items():
        yield from (f"{method.upper()} {path}" for method in operations)


def surface(mem):
    return {*names(), *flags(typer.main.get_command(app)), *routes(mem)}


def test_what_the_released_manual_shows_is_still_there(local):
    released = set(Path(__file__).with_name("released.txt").read_text().splitlines())
    assert released - surface(local) == set()

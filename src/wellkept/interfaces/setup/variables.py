"""The variables that decide which store is opened. Hooks inherit them, but some clients keep them from MCP servers."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from wellkept.core.config import Config

IDENTITY = {name: f"WELLKEPT_{name.upper()}" for name in ("store", "tenant", "user", "project", "config")}
_ACCESS = ("WELLKEPT_STORE", "WELLKEPT_TOKEN", "WELLKEPT_REDIS_URL", "PGPASSWORD")
_OTHERS = (
    *("PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PGPASSFILE", "PGSERVICE", "PGSERVICEFILE"),
    *("PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY", "SSL_CERT_FILE", "XDG_DATA_HOME", "XDG_CACHE_HOME"),
    *("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "HF_ENDPOINT", "XDG_STATE_HOME", "TZ"),
)
_FOR_A_URL = ("PG", "SSL_", "WELLKEPT_TOKEN", "XDG_STATE_HOME")
_GEMINI_STRIPS = re.compile("TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT")
_REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)(?::-)?\}|\$(\w+)|\{env:(\w+)\}")


def needed(config: Config) -> list[str]:
    keys = (config.embedder.api_key_env, config.llm.api_key_env)
    return list(dict.fromkeys(filter(None, (*_ACCESS, *IDENTITY.values(), *keys, *_OTHERS))))


def shared_with_hooks(store: Path | str, config: Config) -> list[str]:
    """Those that a server must have just as a hook has them, if it is to do the hook's work."""
    return ["HOME", IDENTITY["config"], *relevant(str(store), config)]


def relevant(store: str, config: Config) -> list[str]:
    """PostgreSQL's variables and a server's token do not matter to a folder."""
    names = (name for name in needed(config) if name not in IDENTITY.values())
    return [name for name in names if "://" in store or not name.startswith(_FOR_A_URL)]


def is_withheld(agent: str, name: str) -> bool:
    """Whether an MCP server may lack it unless its entry names it. Gemini CLI also strips URLs with passwords."""
    if agent == "gemini":
        return name in _ACCESS or bool(_GEMINI_STRIPS.search(name.upper()))
    return agent in ("codex", "cursor")


def to_forward(agent: str, config: Config) -> list[str]:
    """Codex passes over one that is not set. The others would make it empty, so they get no more than is likely."""
    withheld = (name for name in needed(config) if is_withheld(agent, name))
    return [name for name in withheld if agent == "codex" or name in _ACCESS or os.environ.get(name)]


def seen_by_server(agent: str, given: Mapping[str, str]) -> dict[str, str]:
    """The environment that the client would make of this one, with what its entry gives."""
    inherited = {name: value for name, value in os.environ.items() if not is_withheld(agent, name)}
    if agent == "gemini" and "@" not in (store := os.environ.get("WELLKEPT_STORE", "")):
        inherited["WELLKEPT_STORE"] = store
    return inherited | {name: _value(text) for name, text in given.items()}


def drop_unexpanded() -> None:
    """A client may pass on its own `${env:NAME}` when NAME is not set."""
    for name, value in list(os.environ.items()):
        if value in (f"${{env:{name}}}", f"${{{name}:-}}"):
            del os.environ[name]


def _value(text: str) -> str:
    named = _REFERENCE.fullmatch(text)
    return os.environ.get(next(filter(None, named.groups())), "") if named else text

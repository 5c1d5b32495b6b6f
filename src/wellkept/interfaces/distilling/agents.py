"""A coding agent's own command line as a language model: with no tools, hooks, servers, project or transcript."""

import json
import shutil
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from wellkept.core.errors import Unavailable
from wellkept.core.options import LanguageModel
from wellkept.core.private_files import private_folder
from wellkept.interfaces.distilling.process import Client
from wellkept.interfaces.setup.wiring import agent_folder, read_settings

# Why each of the other clients is not used.
UNCONFINED = {
    "cursor": "its command line has not been shown to run without tools and hooks",
    "opencode": "its command line has no flag that keeps it from saving the session, or from loading MCP servers",
    "copilot": "its command line has no flag that keeps it from saving the session, or from running hooks",
}


class Agent(NamedTuple):
    program: str
    model: str  # as the user is told
    ask: Callable[[Client, str, str], str]  # takes the instructions and the data


def model_of(name: str, timeout: float) -> LanguageModel:
    agent = AGENTS[name]
    # Not under the shared temporary folder, since clients look for settings in the folders above theirs.
    folder = user_state_path("wellkept", appauthor=False) / "distilling" / name

    def ask(messages: list[dict[str, str]]) -> str:
        instructions, data = (message["content"] for message in messages)
        try:
            private_folder(folder)
            with FileLock(folder.with_suffix(".lock"), timeout=timeout, mode=0o600):
                # Clients attach the file that "@name" names. In JSON this spelling means the same.
                return agent.ask(Client(agent.program, folder, timeout), instructions, data.replace("@", "\\u0040"))
        except Timeout:
            raise Unavailable(f"{agent.program} is busy with another store's sessions.") from None
        except OSError as error:
            raise Unavailable(f"Cannot write {folder}: {error.strerror}.") from None

    return ask


def _claude_code(client: Client, instructions: str, data: str) -> str:
    """`--bare` would also skip the user's sign-in; `--safe-mode` does not."""
    confined = ["--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
    prompt = ["--system-prompt-file", str(client.write("instructions.md", instructions))]
    return client.run(["-p", *confined, "--no-session-persistence", "--model", "haiku", *prompt], data)


_CODEX_FEATURES = (
    *("hooks", "shell_tool", "unified_exec", "apps", "plugins", "multi_agent", "view_image", "image_generation"),
    *("goals", "browser_use", "computer_use", "sleep_tool", "tool_suggest", "memories"),
)
_CODEX_SETTINGS = {
    **{f"features.{name}": False for name in _CODEX_FEATURES},
    **dict.fromkeys(("tools.experimental_request_user_input.enabled", "tools.update_plan.enabled"), False),
    **dict.fromkeys(("skills.include_instructions", "include_environment_context"), False),
    "include_permissions_instructions": False,
    "web_search": "disabled",
    "project_doc_max_bytes": 0,
    "history.persistence": "none",
    "developer_instructions": "",
    "notify": [],
}
# Its catalogue of models grants tools too, whatever the settings say.
_CODEX_NO_TOOLS: dict[str, Any] = {
    **dict.fromkeys(("tool_mode", "apply_patch_tool_type", "multi_agent_version", "default_service_tier")),
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def _codex(client: Client, instructions: str, data: str) -> str:
    """The user's settings stay loaded, since they choose the provider. Only OpenAI's own has a known small model."""
    try:
        own = tomllib.loads(read_settings(agent_folder("codex") / "config.toml"))
        models = [model | _CODEX_NO_TOOLS for model in json.loads(client.run(["debug", "models"]))["models"]]
        small = [model["slug"] for model in models if model["slug"].endswith(("-luna", "-mini"))]
    except (ValueError, LookupError, TypeError):
        raise Unavailable("Codex's settings or its catalogue of models cannot be read, so it is not used.") from None
    settings = _CODEX_SETTINGS | {
        **{f"mcp_servers.{name}.enabled": False for name in own.get("mcp_servers", ())},
        "model_instructions_file": str(client.write("instructions.md", instructions)),
        "model_catalog_json": str(client.write("models.json", json.dumps({"models": models}))),
    }
    model = ["--model", small[0]] if small and own.get("model_provider", "openai") == "openai" else []
    overrides = (f"--config={name}={json.dumps(value, ensure_ascii=False)}" for name, value in settings.items())
    confined = ["--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--ignore-rules"]
    return client.run(["exec", *confined, *model, *overrides, "-"], data)


_GEMINI_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "ide": {"enabled": False},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": [], "loadMemoryFromIncludeDirectories": False},
    "experimental": {"enableAgents": False, "autoMemory": False},
}


def _gemini(client: Client, instructions: str, data: str) -> str:
    """Its folder's own settings confine it. It always saves a transcript, which is removed afterwards."""
    variables = {
        "GEMINI_SYSTEM_MD": str(client.write("instructions.md", instructions)),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or else it ignores those settings
    }
    confined = ["--skip-trust", "--extensions", "none", "--allowed-mcp-server-names", "none"]

    def run(tools: list[str]) -> str:
        client.write(".gemini/settings.json", json.dumps(_GEMINI_SETTINGS | {"tools": {"core": tools}}))
        return client.run([*confined, "--model", "flash-lite", "--prompt", ""], data, variables)

    try:
        return run([])
    except Unavailable as error:
        # It sends even an empty list of tools, which some of Google's endpoints refuse. This one only sets a title.
        if "tool_type" not in str(error):
            raise
        return run(["update_topic"])
    finally:
        for marker in agent_folder("gemini").glob("tmp/*/.project_root"):
            with suppress(OSError, ValueError):
                if client.folder.samefile(marker.read_text(encoding="utf-8").strip()):
                    shutil.rmtree(marker.parent)


def _pi(client: Client, instructions: str, data: str) -> str:
    confined = ["--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files"]
    prompt = ["--system-prompt", str(client.write("instructions.md", instructions))]
    return client.run(["--print", *confined, "--no-session", *prompt], data)


AGENTS = {
    "claude-code": Agent("claude", "Claude Haiku", _claude_code),
    "codex": Agent("codex", "its small model, or with another provider than OpenAI the one that you set", _codex),
    "gemini": Agent("gemini", "Gemini Flash-Lite", _gemini),
    "pi": Agent("pi", "its default model", _pi),
}

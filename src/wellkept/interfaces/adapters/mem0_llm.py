"""mem0's `llm` setting, as a language model. The providers that speak OpenAI's protocol are honoured."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from wellkept.core.config import DistillSettings, LanguageModelSettings
from wellkept.core.errors import BadInput, Unavailable
from wellkept.core.options import LanguageModel
from wellkept.models.llm.hosted import HostedModel


class Provider(NamedTuple):
    """Where mem0 looks for each value, and its defaults."""

    url: str
    model: str = ""
    url_variable: str = ""
    key_variable: str = ""
    path: str = ""  # below its URL


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", "gpt-5-mini", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "deepseek": Provider("https://api.deepseek.com", "deepseek-chat", "DEEPSEEK_API_BASE", "DEEPSEEK_API_KEY"),
    "xai": Provider("https://api.x.ai/v1", "grok-4.3", "XAI_API_BASE", "XAI_API_KEY"),
    "ollama": Provider("http://localhost:11434", "llama3.1:70b", path="/v1"),
    "lmstudio": Provider("http://localhost:1234/v1"),
    "vllm": Provider("http://localhost:8000/v1", "Qwen/Qwen2.5-32B-Instruct", key_variable="VLLM_API_KEY"),
}


def setting(config: object, name: str) -> Any:
    """mem0's settings come as dicts or as objects."""
    return config.get(name) if isinstance(config, Mapping) else getattr(config, name, None)


def guidance(instructions: object, categories: Any) -> dict[str, Any]:
    """As arguments of `distill`. mem0 takes its categories as a list of dicts, each of a name and its description."""
    listed = [categories] if isinstance(categories, Mapping | str) else categories or ()
    if not isinstance(instructions or "", str) or not all(isinstance(one, Mapping | str) for one in listed):
        raise BadInput("Custom instructions must be text, and custom_categories a list of {name: description}.")
    pairs = (pair for one in listed for pair in (one.items() if isinstance(one, Mapping) else [(one, one)]))
    given = {"instructions": instructions, "categories": {str(name): str(text or name) for name, text in pairs}}
    return {name: value for name, value in given.items() if value}


def language_model(llm: Any) -> LanguageModel | None:
    if not llm or callable(llm):
        return llm or None
    name, given = setting(llm, "provider") or "openai", setting(llm, "config")
    if (provider := PROVIDERS.get(str(name))) is None:
        raise BadInput(
            f"The llm provider {name} is not supported. Use one of: {', '.join(PROVIDERS)}; or set llm to a function "
            "from messages to text; or leave it out."
        )
    own_url = setting(given, f"{name}_base_url") or os.environ.get(provider.url_variable)
    key = setting(given, "api_key") or os.environ.get(provider.key_variable, "")
    if not (own_url or key or provider.url.startswith("http://localhost")):
        return _lacking_a_key(name, provider)
    url = str(own_url or provider.url).rstrip("/") + provider.path
    settings = LanguageModelSettings(url, str(setting(given, "model") or provider.model))
    return HostedModel(settings, DistillSettings().timeout, str(key))


def _lacking_a_key(name: str, provider: Provider) -> LanguageModel:
    """Nothing is sent to a service that would only refuse it."""

    def refuse(messages: list[dict[str, str]]) -> str:
        raise Unavailable(f"The llm provider {name} has no key: set api_key or {provider.key_variable}.")

    return refuse

"""A language model behind an OpenAI-compatible endpoint."""

from typing import Any

from wellkept.core.config import LanguageModelSettings
from wellkept.core.errors import Unavailable
from wellkept.models.endpoint import Endpoint, Refused


class HostedModel:
    def __init__(self, settings: LanguageModelSettings, timeout: float, key: str = "") -> None:
        self._model = settings.model
        self._timeout = timeout
        self._endpoint = Endpoint(f"{settings.url.rstrip('/')}/chat/completions", settings.api_key_env, key)
        self._takes_json_mode = True

    def __call__(self, messages: list[dict[str, str]]) -> str:
        """After a failure the endpoint is left alone for a while, so that an outage costs one wait and not many."""
        if self._endpoint.is_paused:
            raise Unavailable("The endpoint has just failed, and is left alone for a while.")
        try:
            reply = self._complete({"model": self._model, "messages": messages})
        except Unavailable:
            if not self._endpoint.is_paused:  # or else it has said for how long
                self._endpoint.pause()
            raise
        try:
            return str(reply["choices"][0]["message"]["content"])
        except (LookupError, TypeError):
            raise Unavailable("The endpoint's answer is no chat completion.") from None

    def _complete(self, request: dict[str, Any]) -> Any:
        """JSON mode helps small models, but some servers refuse it, LM Studio among them."""
        if self._takes_json_mode:
            try:
                return self._endpoint.post(
                    request | {"response_format": {"type": "json_object"}}, timeout=self._timeout
                )
            except Refused as refusal:
                if refusal.status not in (400, 422):
                    raise
        reply = self._endpoint.post(request, timeout=self._timeout)
        self._takes_json_mode = False
        return reply

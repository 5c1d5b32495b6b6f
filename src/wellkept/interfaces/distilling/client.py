"""Distilling with a model that the store's own process does not have."""

from typing import Any

from wellkept.core.options import LanguageModel
from wellkept.core.results import Distillation
from wellkept.distill import loop
from wellkept.handle import Handle


def distill_with(mem: Handle, model: LanguageModel, session: str | None, **choice: Any) -> list[Distillation]:
    """`choice` holds further arguments of `begin_distillation`."""
    categories = list(choice.get("categories") or ())
    return loop.run(
        lambda tried: mem.begin_distillation(session, skip=tried, **choice),
        lambda id, answer, error: mem.finish_distillation(id, answer=answer, error=error, categories=categories),
        model,
    )

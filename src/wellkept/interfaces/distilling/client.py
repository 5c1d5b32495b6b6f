"""Distilling with a model that the store's own process does not have."""

from wellkept.core.options import LanguageModel
from wellkept.core.results import Distillation
from wellkept.core.time import Moment
from wellkept.distill import loop
from wellkept.handle import Handle


def distill_with(
    mem: Handle, model: LanguageModel, session: str | None, *, agent: str | None = None, since: Moment | None = None
) -> list[Distillation]:
    return loop.run(
        lambda tried: mem.begin_distillation(session, agent=agent, since=since, skip=tried),
        lambda id, answer, error: mem.finish_distillation(id, answer=answer, error=error),
        model,
    )

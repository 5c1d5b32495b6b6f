"""Taking sessions to a model one part after another, wherever the store is."""

from collections.abc import Callable

from wellkept.core.errors import Unavailable
from wellkept.core.options import LanguageModel
from wellkept.core.results import Distillation
from wellkept.models.llm.answers import ask

Begin = Callable[[list[str]], Distillation | None]  # is told the first message of each part that was tried
Finish = Callable[[str, str | None, str | None], Distillation]  # takes the id, and the answer or the error


def run(begin: Begin, finish: Finish, model: LanguageModel) -> list[Distillation]:
    """Each part is tried once. The run ends at the daily cap, and when the model gives no answer at all."""
    done: list[Distillation] = []
    tried: list[str] = []
    while part := begin(tried):
        if part.id is None:
            return [*done, part]
        tried += part.messages[:1]
        try:
            answer = ask(model, part.request)
        except Unavailable as error:
            return [*done, finish(part.id, None, str(error))]
        except BaseException:
            finish(part.id, None, None)
            raise
        done.append(finish(part.id, answer, None))
    return done

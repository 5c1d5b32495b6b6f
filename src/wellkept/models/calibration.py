"""Where an embedder's cosines lie. One gives unrelated texts 0.05 and another 0.75, so no floor suits both."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from wellkept.core.config import EmbedderSettings
from wellkept.core.errors import Unavailable
from wellkept.core.ids import digest
from wellkept.core.private_files import replacing
from wellkept.models.vectors import Embed, Floats

# Each request is answered by its own statement, and has nothing to do with the others.
PROBES = (
    ("When does the bakery open?", "The bakery opens at seven on weekdays."),
    ("Which database do we use?", "Orders are stored in PostgreSQL."),
    ("Book my flight to Lisbon.", "I always choose a window seat on planes."),
    ("add a test for the parser", "Unit tests are written with pytest."),
    ("What should I cook tonight?", "I am vegetarian and love curries."),
    ("Send the invoice for March.", "Invoices are payable within thirty days."),
    ("Where does my sister live?", "My sister moved to Glasgow last year."),
    ("make the button blue", "Colours in the interface come from the theme."),
    ("Suggest some music for the evening.", "I mostly listen to jazz piano."),
    ("My knee hurts after jogging.", "I run ten kilometres every Sunday."),
    ("commit these changes", "Commit messages are written in the imperative."),
    ("How often should I water the ferns?", "Our garden is shady and damp."),
)
MIN_SPREAD = 0.01  # a model that tells the probes apart by less cannot be calibrated


class Scale(NamedTuple):
    unrelated: float  # the mean cosine of such probes
    related: float

    def to_default(self, cosines: Floats) -> Floats:
        stretch = (DEFAULT.related - DEFAULT.unrelated) / (self.related - self.unrelated)
        moved = (cosines - self.unrelated) * stretch + DEFAULT.unrelated
        return np.asarray(moved.clip(-1, 1) * (cosines != 0), dtype=np.float32)


DEFAULT = Scale(0.045, 0.417)


def scale_of(model: Embed, settings: EmbedderSettings) -> Scale:
    """An endpoint's is kept in the user's cache, since a hook cannot wait for the probes."""
    if not settings.url:
        return measure(model, settings.query_prefix, settings.document_prefix)
    kept = user_cache_path("wellkept", appauthor=False) / f"scale-{digest(repr(settings))}"
    with suppress(OSError, ValueError, TypeError):
        return Scale(*map(float, kept.read_text(encoding="ascii").split()))
    scale = measure(model, settings.query_prefix, settings.document_prefix)
    with suppress(Unavailable), replacing(kept) as draft:
        draft.write_text(f"{scale.unrelated} {scale.related}", encoding="ascii")
    return scale


def measure(model: Embed, query_prefix: str = "", document_prefix: str = "") -> Scale:
    texts = [query_prefix + request for request, _ in PROBES] + [document_prefix + answer for _, answer in PROBES]
    requests, answers = np.split(model(texts), 2)
    cosines, is_pair = requests @ answers.T, np.eye(len(PROBES), dtype=bool)
    scale = Scale(float(cosines[~is_pair].mean()), float(cosines[is_pair].mean()))
    return scale if scale.related - scale.unrelated >= MIN_SPREAD else DEFAULT

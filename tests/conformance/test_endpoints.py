"""What real OpenAI-compatible servers are reported to do, as stand-ins on loopback."""

import json
import threading
import time
from email.utils import formatdate

import pytest
from mock_endpoint import Endpoint

from wellkept.core.config import EmbedderSettings, LanguageModelSettings
from wellkept.core.options import RunOptions
from wellkept.models.embedder import Embedder
from wellkept.models.llm.advisor import Advisor
from wellkept.models.llm.hosted import HostedModel
from wellkept.models.protocol import Comparison, Pair, Relation
from wellkept.open import connect

TEXTS = ["abc", "def", "ghi"]
VERDICT = '{"relation": "replaces"}'


def by_letters(request):
    vectors = [[text.count(letter) for letter in "abcdefghi"] for text in request["input"]]
    return {"data": [{"index": place, "embedding": vector} for place, vector in enumerate(vectors)]}


def saying(content):
    return {"choices": [{"message": {"content": content}}]}


def embedder(endpoint, **options):
    return Embedder(EmbedderSettings(model="letters", url=endpoint.url), **options)


def advisor(endpoint):
    """A function that gives the model's opinion of an unclear pair, or `None`."""
    model = Advisor(HostedModel(LanguageModelSettings(url=endpoint.url, model="mock"), timeout=20))
    unclear = Comparison(Relation.CLASHES, "unclear")

    def opinion():
        (revised,) = model.reconsider([Pair("a", "b")], [unclear])
        return None if revised is unclear else revised

    return opinion


def settings(configured, endpoint):
    return configured(f"[embedder]\nmodel = 'letters'\nurl = '{endpoint.url}'")


def after(*failures, answer=by_letters):
    left = list(failures)
    return lambda request: left.pop(0) if left else answer(request)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that were slept, which pass at once."""
    slept = []

    class Time:
        time = staticmethod(time.time)
        sleep = staticmethod(slept.append)
        monotonic = staticmethod(lambda: sum(slept))

    monkeypatch.setattr("wellkept.models.endpoint.time", Time)
    return slept


@pytest.fixture
def expected():
    with Endpoint(by_letters) as endpoint:
        return embedder(endpoint).vectors(TEXTS)


@pytest.mark.parametrize("status", [400, 413, 500])
def test_a_text_that_is_too_long_is_shortened_and_blocks_no_other(folder, configured, status):
    def limited(request):
        return status if any(len(text) > 512 for text in request["input"]) else by_letters(request)

    with Endpoint(limited) as endpoint:
        mem = folder.open(config=settings(configured, endpoint))
        mem.observe_many({"text": text, "role": "tool"} for text in ("a bad cab", "ab" * 3000 + " kiln", "a fig"))
        assert next(check.detail for check in mem.doctor() if check.place == "vectors") == "every record has one"
        assert ["a fig"] in [request["input"] for request in endpoint.requests]
        assert mem.search("kiln")


def test_a_server_that_refuses_everything_is_not_asked_text_by_text():
    with Endpoint(lambda request: 500) as endpoint:
        assert embedder(endpoint).vectors(TEXTS * 20) == [None] * 60
        assert len(endpoint.requests) == 2


def test_a_passing_error_shortens_nothing(expected):
    with Endpoint(after(500)) as endpoint:
        assert embedder(endpoint).vectors(TEXTS) == expected


@pytest.mark.parametrize(("without_index", "order"), [({0}, 1), ({0}, -1), ({0, 1, 2}, 1)])
def test_an_index_may_be_left_out(expected, without_index, order):
    def sparing(request):
        items = by_letters(request)["data"]
        for place in without_index:
            del items[place]["index"]
        return {"data": items[::order]}

    with Endpoint(sparing) as endpoint:
        assert embedder(endpoint).vectors(TEXTS) == expected


@pytest.mark.parametrize("reply", [{"data": [{"embedding": [1] * 9}]}, {"data": [1, 2, 3]}, []])
def test_an_answer_without_a_vector_for_each_text_gives_none(reply):
    with Endpoint(lambda request: reply) as endpoint:
        assert embedder(endpoint).vectors(TEXTS) == [None] * 3


def test_a_short_retry_after_is_waited_out(expected, waits):
    with Endpoint(after((429, {"Retry-After": "2"}), (503, {"Retry-After": "1"}))) as endpoint:
        assert embedder(endpoint).vectors(TEXTS) == expected
    assert sum(waits) == 3


@pytest.mark.parametrize("as_date", [False, True])
def test_nothing_is_sent_during_a_long_retry_after_and_a_rebuild_waits(folder, configured, waits, as_date):
    header = formatdate(time.time() + 100, usegmt=True) if as_date else "100"
    with Endpoint(after((429, {"Retry-After": header}))) as endpoint:
        mem = folder.open(config=settings(configured, endpoint))
        mem.observe("The kiln is hot.", role="tool")
        assert mem.search("kiln") and len(endpoint.requests) == 1 and not sum(waits)
        assert mem.catch_up() == 1 and 30 < sum(waits) <= 100


def test_a_hook_gives_up_on_a_slow_endpoint_once_and_answers_by_words(folder, configured):
    folder.open().remember("The staging database is PostgreSQL 16.")
    released = threading.Event()
    with Endpoint(lambda request: released.wait(50) and by_letters(request)) as endpoint:
        hurried = RunOptions(can_wait=False, defers=True)
        with connect(folder.location, config=settings(configured, endpoint), run_options=hurried) as mem:
            mem.observe("I prefer dark mode.")
            assert "PostgreSQL 16" in mem.context("Which staging database do we have?")
        released.set()
        assert len(endpoint.requests) <= 1


def test_a_server_that_refuses_json_mode_is_asked_without_it():
    with Endpoint(lambda request: 400 if "response_format" in request else saying(VERDICT)) as endpoint:
        model = advisor(endpoint)
        assert [model().relation for _ in range(2)] == ["replaces"] * 2
        assert ["response_format" in request for request in endpoint.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("content", "relation"),
    [
        ('<think>Perhaps {"relation": "same"}, or {no}.</think>\n' + VERDICT, "replaces"),
        ('Perhaps {"relation": "same"}.</think>```json\n' + VERDICT + "\n```", "replaces"),
        (f"In the form {{relation}}: {VERDICT} {{done}}", "replaces"),
        (json.dumps({"relation": "replaces", "why": "it says </think>"}), "replaces"),
        ('<think>Perhaps {"relation": "same"}, but', None),
        ('<think>Perhaps {"relation": "same"}.</think>I cannot say.', None),
        (None, None),
    ],
)
def test_only_what_follows_the_thinking_is_the_answer(content, relation):
    with Endpoint(lambda request: saying(content)) as endpoint:
        verdict = advisor(endpoint)()
    assert (verdict and verdict.relation) == relation


def test_the_language_model_is_asked_again_when_it_said(waits):
    failures = [(429, {"Retry-After": "1"}), (429, {"Retry-After": "300"})]
    with Endpoint(after(*failures, answer=lambda request: saying(VERDICT))) as endpoint:
        model = advisor(endpoint)
        assert model() is None and sum(waits) == 1
        waits.append(299)
        assert model() is None and len(endpoint.requests) == 2
        waits.append(2)
        assert model().relation == "replaces"

"""The shipped weights are what one command made, and that command works."""

import hashlib
import json
import subprocess
import sys
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import need

from wellkept.models.encoder.judge import WEIGHTS, EncoderJudge
from wellkept.models.protocol import Pair, Utterance

TRAIN = [sys.executable, Path(__file__).parents[2] / "training/judge/train.py"]
RULE = "never commit to main"
LABEL = {"grade": "must", "kind": "rule", "quote": RULE}
SESSION = {
    "turns": [
        {"role": "user", "text": "the export button does nothing, can you look?"},
        {"role": "assistant", "text": "Fixed, and committed."},
        {"role": "user", "text": f"no, {RULE}. undo that", "labels": [LABEL]},
    ]
}
CHAT = {"turns": [{"speaker": 0, "text": "I keep bees.", "facts": "I keep bees."}]}
PUBLIC = {
    "sessions/train/ana+app.jsonl": SESSION,
    "sessions/check/ben+app.jsonl": SESSION,
    "msc/train.jsonl": CHAT,
    "msc/check.jsonl": CHAT,
    "prompts.jsonl": {"text": "Write a haiku."},
    "requests.jsonl": {"text": "Sort this list."},
}


def manifest_of(folder):
    """After checking that it describes exactly the files beside it."""
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    files = (path for path in folder.iterdir() if path.name != "manifest.json")
    assert manifest["outputs"] == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    return manifest


@pytest.fixture
def needs_torch():
    need(find_spec("torch"), "the dependency group `training` is not installed")


def test_the_shipped_weights_are_those_of_their_manifest():
    manifest = manifest_of(WEIGHTS)
    assert not manifest["toy"] and manifest["public"]


def test_the_command_makes_a_working_judge(needs_torch, tmp_path):
    for name, row in PUBLIC.items():
        (path := tmp_path / "public" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(row))
    folders = [f"--{name}={tmp_path / name}" for name in ("public", "out", "checkpoints")]
    subprocess.run([*TRAIN, "--toy", *folders], check=True)
    manifest = manifest_of(tmp_path / "out")
    assert manifest["public"].keys() == PUBLIC.keys()
    assert manifest["figures"]["held out"]["ben/app"]["musts"] == 1
    judge = EncoderJudge(tmp_path / "out")
    assert judge.appraise([Utterance(RULE, datetime.now(UTC))])[0].text == RULE
    assert judge.relate([Pair("I live in Graz.", "I moved to Cork.")])[0].reason


def test_training_that_is_interrupted_ends_with_the_same_weights(needs_torch, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(TRAIN[1].parent)
    import fitting
    import torch
    from networks import Relater

    monkeypatch.setattr(fitting, "SAVE_EVERY", 2)
    vectors, seen = torch.randn(2, 8, 384), []

    def trained(folder, stop_at=None):
        def loss_of(model, step):
            seen.append(step)
            if step == stop_at:
                raise KeyboardInterrupt
            return model(vectors).float().square().mean()

        (tmp_path / folder).mkdir(exist_ok=True)
        run = fitting.Run(None, tmp_path, tmp_path / folder, seed=0, is_toy=True)
        fitting.fit(model := Relater(3), [0, 1, 2, 3], loss_of, 1e-3, run, "")
        return model.head.weight

    whole = trained("whole")
    with pytest.raises(KeyboardInterrupt):
        trained("parts", stop_at=3)
    seen.clear()
    assert torch.equal(trained("parts"), whole) and seen == [2, 3]

"""Make the judge's weights: cut the vocabulary, train both networks, export, calibrate, score, and write a manifest.

It can be interrupted and run again. It trains only the stages whose data or settings have changed.
"""

import argparse
import importlib
import json
import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import corpus
import scoring
import torch
import vocabulary
from fitting import Run
from networks import BASE, BASE_HASHES, sha256

from wellkept.models.encoder.judge import WEIGHTS

ROOT = Path(__file__).resolve().parents[2]
MANIFEST = "manifest.json"


def train(name: str, run: Run) -> None:
    torch.set_num_threads(1)  # the order of a sum, and so the weights, would depend on the number of threads
    importlib.import_module(f"train_{name}").train(*vocabulary.load(run.out), run)


def manifest(run: Run, figures: dict) -> dict:
    return {
        "seed": run.seed,
        "toy": run.is_toy,
        "libraries": {name: version(name) for name in ("torch", "onnx", "onnxruntime", "tokenizers", "numpy")},
        "base": {"name": BASE, **BASE_HASHES},
        "data": hashes(corpus.DATA.rglob("*.txt"), corpus.DATA),
        "public": hashes(corpus.public_files(run.public), run.public),
        "outputs": hashes(run.out.iterdir(), run.out),
        "figures": figures,
    }


def hashes(paths, folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): sha256(path) for path in sorted(paths)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--public", type=Path, help="the folder of public data; see README.md")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the package's own weights")
    parser.add_argument("--checkpoints", type=Path, default=ROOT / "build/judge", help="default: build/judge")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, choices=(1, 2), default=2, help="networks to train at once")
    parser.add_argument("--toy", action="store_true", help="a few steps of small networks, to test this command")
    asked = parser.parse_args()
    if asked.out == WEIGHTS and (asked.toy or not asked.public):
        parser.error("The package's weights need --public, and no --toy. Otherwise pass --out.")
    if missing := [name for name in corpus.PUBLIC if asked.public and not any(asked.public.glob(name))]:
        parser.error(f"{asked.public} lacks {', '.join(missing)}.")
    asked.checkpoints.mkdir(parents=True, exist_ok=True)
    # The weights in use are replaced only when all the new ones are ready.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run = Run(asked.public, Path(folder), asked.checkpoints, asked.seed, asked.toy)
        vocabulary.build(corpus.session_texts(run.public), run.out)
        with ProcessPoolExecutor(asked.jobs, multiprocessing.get_context("spawn")) as pool:
            for job in [pool.submit(train, name, run) for name in ("reader", "relater")]:
                job.result()
        figures = {"calibration": scoring.calibrate(run), "held out": scoring.score(run)}
        (run.out / MANIFEST).write_text(json.dumps(manifest(run, figures), indent=1) + "\n", encoding="utf-8")
        asked.out.mkdir(parents=True, exist_ok=True)
        for path in run.out.iterdir():
            shutil.copyfile(path, asked.out / path.name)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()

"""Train, export, calibrate and score the judge.

usage: train.py [--public FOLDER] [--out FOLDER] [--only reader|relater|calibrate|score] [--seed N]
"""

import argparse
import importlib
import json
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import scoring

from wellkept.models.encoder.judge import WEIGHTS

MODELS = ("reader", "relater")


def train(name: str, public: Path | None, out: Path, seed: int, threads: int) -> None:
    import torch
    from vocabulary import cut_vocabulary

    torch.set_num_threads(threads)
    # Each process cuts the same vocabulary, and only the first writes it where it stays.
    with tempfile.TemporaryDirectory() as scratch:
        tokenizer, embeddings = cut_vocabulary(out if name == MODELS[0] else Path(scratch))
    importlib.import_module(f"train_{name}").train(tokenizer, embeddings, public, out, seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--public", type=Path, help="holds msc/, prompts.jsonl and requests.jsonl; see README.md")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the package's own weights")
    parser.add_argument(
        "--only", choices=(*MODELS, "calibrate", "score"), help="start at this step; of the models, train only it"
    )
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    asked.out.mkdir(parents=True, exist_ok=True)
    # Side by side, since two small trainings use the cores better than one after the other.
    names = [name for name in MODELS if asked.only in (None, name)]
    threads = max((os.cpu_count() or 1) // len(MODELS), 1)
    with ProcessPoolExecutor(len(MODELS), multiprocessing.get_context("spawn")) as pool:
        for job in [pool.submit(train, name, asked.public, asked.out, asked.seed, threads) for name in names]:
            job.result()
    if asked.only != "score":
        scoring.calibrate(asked.out, asked.public)
    for name, figures in scoring.score(asked.out, asked.public).items():
        print(f"{name}: {json.dumps(figures)}")


if __name__ == "__main__":
    main()

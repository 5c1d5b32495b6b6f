"""Fitting the ranker's weights to cases, and writing them into the package."""

import json
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from wellkept.retrieve.features import Features
from wellkept.retrieve.ranker import KINDS, WEIGHTS, kinds_of

BY_KIND = 1.5  # times the penalty, on the weights that count for one kind of query only


class Case(NamedTuple):
    """One query, and its nominees."""

    kinds: np.ndarray
    values: np.ndarray  # a row for each nominee, a column for each feature
    labels: np.ndarray  # 1 if it is needed, 0 if not, and -1 if that is not known
    weight: float = 1


def case_of(features: Features, names, labels, weight=1.0) -> Case:
    values = np.array([getattr(features, name) for name in names], dtype=np.float32).T
    return Case(kinds_of(features.query.needs), values, np.array(labels, dtype=np.int8), weight)


def each_alone(scores, labels):
    """The logistic loss of each case, and its slope."""
    known = labels >= 0
    slopes = (1 / (1 + np.exp(-scores)) - labels) * known
    return (np.logaddexp(0, np.where(labels == 1, -scores, scores)) * known).sum(axis=1), slopes


def against_the_rest(scores, labels):
    """The softmax loss of each needed passage against the others, and against giving nothing, which scores 0."""
    odds, is_needed = np.exp(scores.clip(max=40)), labels == 1
    rest = 1 + (odds * (labels == 0)).sum(axis=1, keepdims=True)
    count = is_needed.sum(axis=1, keepdims=True)
    shares = is_needed / np.maximum(count, 1).astype(np.float32)
    losses = (shares * (np.log(rest + odds) - scores)).sum(axis=1) + (np.log(rest) * (count == 0))[:, 0]
    pull = (shares / (rest + odds)).sum(axis=1, keepdims=True) + (count == 0) / rest
    return losses, odds * (labels == 0) * pull - shares * rest / (rest + odds)


def fit(cases: list[Case], loss_of, penalty: float, rising=()) -> np.ndarray:
    """A row for each feature: its weight for any query, then for each kind.

    The columns `rising` never count against a nominee, which keeps the quirks of small data out of the weights.
    """
    widest, count = max(len(case.labels) for case in cases), cases[0].values.shape[1]
    values = np.zeros((len(cases), widest, count), dtype=np.float32)
    labels = np.full((len(cases), widest), -1, dtype=np.int8)
    for row, case in enumerate(cases):
        values[row, : len(case.labels)], labels[row, : len(case.labels)] = case.values, case.labels
    scale = np.maximum(values[labels >= 0].std(axis=0), 0.15)
    values /= scale
    kinds, importance = np.array([case.kinds for case in cases]), np.array([case.weight for case in cases])
    importance = (importance / importance.sum()).astype(np.float32)
    penalties = penalty * np.array([1, *[BY_KIND] * len(KINDS)])

    # What is searched is each kind's whole weight, which can be bounded. This turns it into the difference.
    to_shifts = np.eye(kinds.shape[1])
    to_shifts[0, 1:] = -1
    bounds = [(0 if column in rising else None, None) for column in range(count) for _ in to_shifts]

    def loss(flat):
        weights = flat.reshape(count, -1) @ to_shifts
        losses, slopes = loss_of((values @ (kinds @ weights.T.astype(np.float32))[:, :, None])[:, :, 0], labels)
        slope = (slopes.astype(np.float32)[:, None] @ values)[:, 0].T @ (kinds * importance[:, None])
        slope = (slope + 2 * penalties * weights) @ to_shifts.T
        return float(importance @ losses + (penalties * weights**2).sum()), slope.ravel()

    found = minimize(loss, np.zeros(count * kinds.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds, tol=2e-6)
    return found.x.reshape(count, -1) @ to_shifts / scale[:, None]


def write(table: str, weights: dict[str, np.ndarray], by_hand: dict[str, float]) -> None:
    weights = weights | {name: [weight] + [0] * len(KINDS) for name, weight in by_hand.items()}
    tables = json.loads(WEIGHTS.read_text(encoding="utf-8")) if WEIGHTS.exists() else {}
    tables[table] = {name: np.round(row, 2).tolist() for name, row in weights.items()}
    parts = (
        f' "{table}": {{\n' + ",\n".join(f'  "{name}": {row}' for name, row in rows.items()) + "\n }"
        for table, rows in sorted(tables.items())
    )
    WEIGHTS.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")

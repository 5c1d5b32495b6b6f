"""Fit the reader's output for deadlines again, and nothing else. It takes a minute, and needs no PyTorch.

python training/judge/refit_deadlines.py      needs onnx and SciPy, and changes the package's weights
"""

import corpus
import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import InferenceSession
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from wellkept.models.encoder.heads import COLUMNS, KINDS, WIDTH
from wellkept.models.encoder.judge import WEIGHTS
from wellkept.models.encoder.models import Model
from wellkept.models.encoder.windows import split_words, windows

DUE = KINDS.index("due")
COLUMN = COLUMNS["kind"].start + DUE
PULL = 0.3  # towards the weights as they were; chosen by cross-validation
LARGEST = 64  # of a rounded weight, as in `fitting.export`


def statements(reader, part):
    """For each labelled statement: its words' mean state, how sure the other kinds are, and whether it is due."""
    found = []
    for turn in (turns[-1] for turns in corpus.up_to_each_user_turn(corpus.conversations(part))):
        spans = [span for span in turn.spans if span.tag in KINDS]
        for window in windows(split_words(reader.tokenizer, turn.text)) if spans else ():
            both = reader.run(ids=window.ids, shapes=window.shapes, segments=window.segments)
            outputs, states = np.split(both, [WIDTH], axis=1)
            others = logsumexp(np.delete(outputs[:, COLUMNS["kind"]], DUE, axis=1), axis=1)
            for span in spans:
                own = (row for _, word, row in window.rows if span.start < word.end <= span.end)
                if rows := sorted(set(own).intersection(window.own_rows)):
                    found.append(([*states[rows].mean(axis=0), 1], others[rows].mean(), span.tag == "due"))
    return [np.array(column, dtype=float) for column in zip(*found, strict=True)]


def with_states(path):
    """The reader, giving each token's last state after its outputs."""
    network, reader = onnx.load(path), Model(WEIGHTS, "reader")
    head = network.graph.node[-1]
    network.graph.node.append(onnx.helper.make_node("Concat", [head.output[0], head.input[0]], ["both"], axis=2))
    network.graph.output[0].CopyFrom(onnx.ValueInfoProto(name="both"))
    reader._session = InferenceSession(network.SerializeToString())
    return reader


def fit(start, states, others, due):
    def loss(line):
        odds = states @ line - others
        value = np.sum(np.logaddexp(0, odds) - due * odds) + PULL * np.sum((line - start) ** 2)
        return value, (expit(odds) - due) @ states + 2 * PULL * (line - start)

    return minimize(loss, start, jac=True, method="L-BFGS-B").x


def main():
    path = WEIGHTS / "reader.onnx"
    reader, network = with_states(path), onnx.load(path)
    tensors = {tensor.name: tensor for tensor in network.graph.initializer}
    head = [tensors[name] for name in network.graph.node[-1].input[1:]]
    rounded, scales, _, biases = arrays = [numpy_helper.to_array(tensor).copy() for tensor in head]
    before = np.append(rounded[:, COLUMN] * scales[COLUMN], biases[COLUMN])
    after = fit(before, *statements(reader, corpus.TRAIN))
    states, others, due = statements(reader, corpus.CALIBRATE)
    for name, line in (("before", before), ("after", after)):
        found = states @ line > others
        print(f"{name}: {found @ due:.0f} of {due.sum():.0f} deadlines, and {found @ (1 - due):.0f} false ones")
    scales[COLUMN] = np.abs(after[:-1]).max() / LARGEST
    rounded[:, COLUMN], biases[COLUMN] = np.round(after[:-1] / scales[COLUMN]), after[-1]
    for tensor, array in zip(head, arrays, strict=True):
        tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
    onnx.save(network, path)


if __name__ == "__main__":
    main()

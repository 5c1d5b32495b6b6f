"""Rebuild an exported network's attention from steps that run faster. It computes what `networks.Layer` does.

PyTorch's exporter copies each operand into the order that a product needs. Here the products read them in place.
"""

import math
from itertools import count
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

SIZE, HEADS = 384, 6
REACH = 127  # tokens; DeBERTa tells distances exactly up to here, and all further ones count as this
SCALE = 1 / math.sqrt(3 * SIZE // HEADS)


class Steps:
    """New nodes and constants for a graph. Calling it adds a node, and gives the name of its output."""

    def __init__(self, graph):
        self._graph, self._names = graph, (f"attention.{number}" for number in count())
        self.nodes = []

    def __call__(self, operator, *inputs, **attributes):
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name := next(self._names)], name, **attributes))
        return name

    def _constant(self, value):
        self._graph.initializer.append(numpy_helper.from_array(np.array(value, np.int64), name := next(self._names)))
        return name


def rebuild(path: Path) -> None:
    network = onnx.load(path)
    graph, add = network.graph, Steps(network.graph)
    outputs = {node.input[-1]: node.output[0] for node in graph.node if node.input}  # a projection's, by its bias
    needed, apart = _distances(add)
    for node in graph.node:
        if node.input and node.input[-1].endswith(".mix.bias"):
            node.input[0] = _attend(add, node.input[-1].removesuffix(".mix.bias"), outputs, needed, apart)
        add.nodes.append(node)
    graph.CopyFrom(_without_unused(graph, add.nodes))
    onnx.save(network, path)


def _distances(add):
    """The rows of the tables that a text of this length needs, and which of those each two tokens take."""
    length = add("Gather", add("Shape", "vectors"), 1)
    first = add("Max", add("Sub", REACH + 1, length), 0)
    needed = add("Range", first, add("Sub", 2 * REACH + 1, first), 1)
    places = add("Range", 0, length, 1)
    ahead = add("Clip", add("Sub", add("Unsqueeze", places, [1]), places), -REACH, REACH)
    return needed, add("Expand", add("Add", ahead, add("Sub", REACH, first)), [HEADS, 1, 1])


def _attend(add, layer, outputs, needed, apart):
    def by_head(rows):
        return add("Reshape", rows, [-1, HEADS, SIZE // HEADS])

    def table(number):
        name = f"{layer}.tables.{number}.weight"
        rows = add("Gather", f"{name}_quantized", needed)
        return by_head(add("DequantizeLinear", rows, f"{name}_scale", f"{name}_zero_point"))

    def scores(left, right):
        options = {"transBatchA": 1, "transBatchB": 1, "transB": 1, "alpha": SCALE}
        return add("FusedMatMul", left, right, domain="com.microsoft", **options)

    queries, keys, values = (by_head(outputs[f"{layer}.{role}.bias"]) for role in ("query", "key", "value"))
    total = add("Add", scores(queries, keys), add("GatherElements", scores(queries, table(1)), apart, axis=2))
    total = add("Add", total, add("GatherElements", scores(table(0), keys), apart, axis=1))
    attended = add("FusedMatMul", add("Softmax", total), values, domain="com.microsoft", transBatchB=1)
    return add("Reshape", add("Transpose", attended, perm=[1, 0, 2]), [1, -1, SIZE])


def _without_unused(graph, nodes):
    used, kept = {output.name for output in graph.output}, []
    for node in reversed(nodes):
        if used.intersection(node.output):
            used.update(node.input)
            kept.append(node)
    constants = [constant for constant in graph.initializer if constant.name in used]
    return helper.make_graph(kept[::-1], graph.name, graph.input, graph.output, constants)

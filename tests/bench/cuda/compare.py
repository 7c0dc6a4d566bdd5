"""compare.py REPLAY GRAPH...: times whole models, and rules beside torch.compile.

A rule is timed as one of many calls in a CUDA graph with ordinary edges, on both sides. The calls
share their inputs, and each has outputs of its own.
"""

import json
import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch  # type: ignore[import-not-found]  # too large to install for the linter

WIDTH = 4096
CALLS_BY_ROWS = {1: 200, 8192: 4}
ROUNDS = 15
REPLAYS = 10
EPS = 1e-6


class Graph:
    """A graph file in the making. All its tensors are f32."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.tensors: list[dict[str, Any]] = []

    def leaf(self, rows: int) -> int:
        size = 4 * WIDTH * rows
        shape = {"ne": [WIDTH, rows, 1, 1], "nb": [4, 4 * WIDTH, size, size]}
        self.tensors.append({"op": "NONE", "type": "f32", **shape})
        return len(self.tensors) - 1

    def node(self, op: str, *src: int, real: float | None = None) -> int:
        node = self.leaf(self.rows)
        params = [] if real is None else struct.unpack("i", struct.pack("f", real))
        self.tensors[node].update(op=op.upper(), src=src, params=params)
        return node

    def output(self, node: int) -> int:
        self.tensors[node]["output"] = True
        return node

    def text(self) -> str:
        heading = {"format": "solder-graph", "version": 1, "dialect": "ggml", "name": "calls"}
        return json.dumps({**heading, "tensors": self.tensors})


class Case(NamedTuple):
    """Both functions take two activations and two weights."""

    name: str
    build: Callable[[Graph, int, int, int, int], int]
    peer: Callable[..., Any]


def scaled_norm(g: Graph, op: str, x: int, w: int) -> int:
    return g.node("mul", g.node(op, x, real=EPS), w)


def rms_norm(x: torch.Tensor) -> torch.Tensor:
    return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + EPS)


CASES = [
    Case(
        "residual_norm",
        lambda g, x, z, w, b: scaled_norm(g, "rms_norm", g.output(g.node("add", x, z)), w),
        lambda x, z, w, b: (s := x + z, rms_norm(s) * w),
    ),
    Case(
        "norm_scale, rms",
        lambda g, x, z, w, b: scaled_norm(g, "rms_norm", x, w),
        lambda x, z, w, b: rms_norm(x) * w,
    ),
    Case(
        "norm_scale, layer",
        lambda g, x, z, w, b: g.node("add", scaled_norm(g, "norm", x, w), b),
        lambda x, z, w, b: torch.nn.functional.layer_norm(x, (WIDTH,), w, b, EPS),
    ),
    Case(
        "gated_norm",
        lambda g, x, z, w, b: g.node("mul", scaled_norm(g, "rms_norm", x, w), g.node("silu", z)),
        lambda x, z, w, b: rms_norm(x) * w * torch.nn.functional.silu(z),
    ),
    Case(
        "sandwich_norm",
        lambda g, x, z, w, b: scaled_norm(
            g, "rms_norm", g.output(g.node("add", scaled_norm(g, "rms_norm", x, w), z)), b
        ),
        lambda x, z, w, b: (s := rms_norm(x) * w + z, rms_norm(s) * b),
    ),
    Case(
        "activation_gate",
        lambda g, x, z, w, b: g.node("mul", g.node("silu", x), z),
        lambda x, z, w, b: torch.nn.functional.silu(x) * z,
    ),
    Case(
        "arithmetic_activation",
        lambda g, x, z, w, b: g.node("gelu", g.node("add", x, b)),
        lambda x, z, w, b: torch.nn.functional.gelu(x + b, approximate="tanh"),
    ),
    Case(
        "squared_relu",
        lambda g, x, z, w, b: g.node("sqr", g.node("relu", x)),
        lambda x, z, w, b: torch.relu(x) ** 2,
    ),
    Case(
        "soft_cap",
        lambda g, x, z, w, b: g.node(
            "scale", g.node("tanh", g.node("scale", x, real=0.02)), real=50
        ),
        lambda x, z, w, b: torch.tanh(x * 0.02) * 50,
    ),
]


class Timing(NamedTuple):
    commands: int
    microseconds: float


def time_solder(replay: str, graph: str) -> list[Timing]:
    """Unfused; specialized in a chain, with its deps and with early launch; and general."""
    words = subprocess.check_output([replay, graph], text=True).split()
    return [Timing(int(n), float(time)) for n, time in zip(words[::2], words[1::2], strict=True)]


def time_rule(replay: str, case: Case, rows: int) -> tuple[float, float]:
    """With the specialized kernel, and with the general one."""
    calls = CALLS_BY_ROWS[rows]
    graph = Graph(rows)
    x, z, w, b = (graph.leaf(count) for count in (rows, rows, 1, 1))
    for _ in range(calls):
        graph.output(case.build(graph, x, z, w, b))
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        Path(file.name).write_text(graph.text())
        _, chain, _, _, general = time_solder(replay, file.name)
    if chain.commands != calls:
        sys.exit(f"{case.name} is not one command")
    return chain.microseconds / calls, general.microseconds / calls


def time_replays(graph: torch.cuda.CUDAGraph) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph.replay()
    start.record()
    for _ in range(REPLAYS):
        graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1000 / REPLAYS


def time_peer(case: Case, rows: int) -> float:
    calls = CALLS_BY_ROWS[rows]
    shapes = [(rows, WIDTH), (rows, WIDTH), (WIDTH,), (WIDTH,)]
    inputs = [torch.randn(shape, device="cuda") for shape in shapes]
    compiled = torch.compile(case.peer, dynamic=False, fullgraph=True)
    compiled(*inputs)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = [compiled(*inputs) for _ in range(calls)]
    return statistics.median(time_replays(graph) for _ in range(ROUNDS)) / len(outputs)


def compare_model(replay: str, graph: str) -> float:
    *timings, _ = time_solder(replay, graph)
    gain = timings[0].microseconds / timings[-1].microseconds
    times = "".join(f"{timing.microseconds:10.1f}" for timing in timings)
    commands = f"{timings[0].commands} to {timings[-1].commands}"
    print(f"{Path(graph).stem:24}{commands:>12}{times}{gain:8.2f}", flush=True)
    return gain


def compare_rule(replay: str, case: Case, rows: int) -> float:
    (ours, general), theirs = time_rule(replay, case, rows), time_peer(case, rows)
    times = f"{general:10.2f}{ours:10.2f}{theirs:10.2f}"
    print(f"{case.name:24}{rows:12}{times}{theirs / ours:8.2f}", flush=True)
    return theirs / ours


def main(replay: str, *graphs: str) -> None:
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; microseconds\n")
    orders = "".join(f"{order:>10}" for order in ("unfused", "fused", "deps", "early"))
    print(f"{'graph':24}{'commands':>12}{orders}{'gain':>8}")
    ratios = [compare_model(replay, graph) for graph in graphs]
    print(f"\n{'rule':24}{'rows':>12}{'general':>10}{'solder':>10}{'torch':>10}{'ratio':>8}")
    ratios += [compare_rule(replay, case, rows) for case in CASES for rows in CALLS_BY_ROWS]
    print(f"cuda: ratio {min(ratios):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Times stock llama.cpp on a GPU with and without Solder, in turns, on random weights."""

import argparse
import contextlib
import functools
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

MAIN = [
    f"{name}.Q4_K_M"
    for name in ("qwen3-0.6b", "llama3.2-1b", "qwen3.5-0.8b", "llama-8b", "qwen3-30b-a3b")
]
OTHERS = [
    "qwen3-0.6b.q8_0",
    "llama3.2-1b.q8_0",
    "gpt-oss-20b.mxfp4",
    "gemma3-4b.Q4_K_M",
    "mamba2-130m.Q4_K_M",
]
SPEEDS = {"decode": "tg128", "deep": "d4096", "prefill": "pp512", "2": "s2", "4": "s4", "8": "s8"}
ROWS = [*SPEEDS, "start", "split", "memory", "growth", "identical", "check"]
PRODUCTS_ONLY = ["--no-early", "--rules", str(Path(__file__).with_name("product.solder"))]


class Program:
    """The decode program, with its model loaded. `side` is the options of `solder run`, or None."""

    def __init__(self, bench: "Bench", side: list[str] | None) -> None:
        self.options = options = bench.options
        solder = [options.solder, "run", *options.flags.split(), *(side or []), "--"]
        self.command = [*([] if side is None else solder), options.decode, str(bench.model)]
        self.report = tempfile.TemporaryFile("w+")  # noqa: SIM115  # finish() closes it
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            ["timeout", str(options.timeout), *self.command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.report,
            text=True,
            env={
                **os.environ,
                "SOLDER_CACHE": bench.cache,
                "CUDA_CACHE_PATH": f"{bench.cache}/driver",  # NVRTC keeps its results there too
                "DECODE_TEXT": options.text,
            },
        )

    def ask(self, test: str) -> float:
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            print(test, file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline().split()):
            raise RuntimeError(f"{test} got no answer:\n{self.finish()}")
        return float(answer[1]) - (self.began if test == "start" else 0)

    def finish(self) -> str:
        """Returns what it wrote to its standard error."""
        self.process.communicate()
        with self.report:
            self.report.seek(0)
            report = self.report.read()
        if self.process.returncode != 0:
            raise RuntimeError(
                f"{' '.join(self.command)} gave {self.process.returncode}:\n{report[-3000:]}"
            )
        for line in report.splitlines():
            if self.options.verbose or "warning" in line:
                print("   ", line)
        return report


class Bench:
    """Measures one model."""

    def __init__(self, options: argparse.Namespace, model: Path, cache: str) -> None:
        self.options, self.model, self.cache = options, model, cache
        self.report = ""
        self.stock: dict[str, list[float]] = defaultdict(list)
        self.ours: dict[str, list[float]] = defaultdict(list)

    def run(self, side: list[str] | None, *tests: str) -> dict[str, float]:
        program = Program(self, side)
        values = {test: program.ask(test) for test in tests}
        self.report = program.finish()
        return values

    def show(self, row: str, text: str) -> None:
        print(f"{self.model.stem:22} {row:10} {text}", flush=True)

    def load(self) -> None:
        """Both sides stay loaded, so that little time passes between their turns."""
        self.sides = [(Program(self, None), self.stock), (Program(self, []), self.ours)]
        for program, values in self.sides:
            values["bytes"].append(program.ask("bytes"))
            program.ask("start")

    def take_turns(self, test: str, rounds: int) -> None:
        """Each side goes first in every other round."""
        for _ in range(rounds):
            for program, values in self.sides:
                values[test].append(program.ask(test))
            self.sides.reverse()

    def speed(self, row: str) -> float:
        test = SPEEDS[row]
        each = sorted(b / a for a, b in zip(self.stock[test], self.ours[test], strict=True))
        ratio = median(each)
        before, after = median(self.stock[test]), median(self.ours[test])
        text = f"{before:8.0f} {after:8.0f} {ratio:6.2f}  {each[0]:.2f} to {each[-1]:.2f}"
        if row in ("decode", "deep"):
            limit = self.options.bandwidth * 1e9 / self.stock["bytes"][0]
            text += f"  {before / limit:4.0%} and {after / limit:4.0%} of the limit"
        self.show(row if not row.isdigit() else f"{row} at once", text)
        return ratio

    def start(self) -> None:
        with tempfile.TemporaryDirectory() as empty:
            fresh = Bench(self.options, self.model, empty)
            stock = fresh.run(None, "start")["start"]
            cold, warm = (fresh.run([], "start")["start"] for _ in range(2))
        self.show("start", f"{cold - stock:+.2f} s cold, {warm - stock:+.2f} s warm")

    @functools.cached_property
    def without_early_launch(self) -> dict[str, float]:
        return self.run(["--no-early"], "logits", "tg128")

    def split(self) -> None:
        speeds = [
            median(self.stock["tg128"]),
            self.run(PRODUCTS_ONLY, "start", "tg128")["tg128"],
            self.without_early_launch["tg128"],
            median(self.ours["tg128"]),
        ]
        product, fusion, early = (b / a for a, b in itertools.pairwise(speeds))
        self.show(
            "split", f"{product:.2f} product x {fusion:.2f} fusion x {early:.2f} early launch"
        )

    def memory(self) -> None:
        more = self.run([], "memory")["memory"] - self.run(None, "memory")["memory"]
        self.show("memory", f"{more:+.0f} MiB")

    def growth(self) -> None:
        prompted, bare = (self.run([], test)[test] for test in ("prompted", "growth"))
        self.show("growth", f"{prompted:+.0f} MiB over 10,000 tokens, {bare:+.0f} with no prompt")

    def identical(self) -> None:
        if self.run([], "logits")["logits"] != self.without_early_launch["logits"]:
            raise RuntimeError("the logits DIFFER with and without early launch")
        self.show("identical", "the logits are the same with and without early launch")

    def check(self) -> None:
        self.run(["--check", "--verify"], "logits")
        self.show("check", self.report.splitlines()[-1].removeprefix("solder: "))

    def perplexity(self) -> None:
        before = self.run(None, "perplexity")["perplexity"]
        after = self.run([], "perplexity")["perplexity"]
        self.show("perplexity", f"{before:8.3f} {after:8.3f} {after / before - 1:+.2%}")

    def measure(self, rows: list[str]) -> dict[str, float]:
        speeds = [row for row in SPEEDS if row in rows or (row == "decode" and "split" in rows)]
        ratios = {}
        if speeds:
            self.load()
            for row in speeds:
                self.take_turns(SPEEDS[row], self.options.rounds)
                ratios[row] = self.speed(row)
            for program, _ in self.sides:
                program.finish()
        for row in rows:
            if row not in SPEEDS:
                getattr(self, row)()
        return ratios


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for program in ("solder", "decode", "random_model"):
        parser.add_argument(program)
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--models", nargs="*", default=MAIN + OTHERS, help="NAME or NAME.TYPE")
    parser.add_argument(
        "--rows",
        nargs="+",
        choices=ROWS,
        help="by default all for the first model, all but growth for the five main ones, "
        "and decode for the rest",
    )
    parser.add_argument("--real", type=Path, help="a trained model, for its perplexity")
    parser.add_argument("--text", default="/usr/share/common-licenses/GPL-3", help="for that")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bandwidth", type=float, default=3000, help="GB a second; an H100's")
    parser.add_argument("--flags", default="", help="for solder run, as in --flags=--show")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each process")
    parser.add_argument("--verbose", action="store_true", help="print what Solder reports")
    options = parser.parse_args()
    known = {name.rsplit(".", 1)[0]: name for name in OTHERS + MAIN}
    options.models = [known.get(name, name) for name in options.models]
    return options


def write_models(options: argparse.Namespace) -> None:
    options.folder.mkdir(parents=True, exist_ok=True)
    writers = {}
    for name in options.models:
        if not (options.folder / f"{name}.gguf").exists():
            part = options.folder / f"{name}.part"
            writers[part] = subprocess.Popen([options.random_model, *name.rsplit(".", 1), part])
    for part, writer in writers.items():
        if writer.wait() != 0:
            sys.exit(f"cannot write {part}")
        part.rename(part.with_suffix(".gguf"))


def rows_for(options: argparse.Namespace, name: str) -> list[str]:
    if options.rows:
        return list(options.rows)
    if name not in MAIN:
        return ["decode"]
    return [row for row in ROWS if row != "growth" or name == MAIN[0]]


def main() -> int:
    options = parse_options()
    write_models(options)
    print(f"Tokens a second: medians of {options.rounds} rounds")
    print(f"{'':33} {'stock':>8} {'Solder':>8} {'ratio':>6}  its range")
    ratios, status = {}, 0
    work = [(options.folder / f"{name}.gguf", rows_for(options, name)) for name in options.models]
    for model, rows in work + ([(options.real, ["perplexity"])] if options.real else []):
        name = model.stem
        with tempfile.TemporaryDirectory() as cache:
            try:
                ratios[name] = Bench(options, model, cache).measure(rows)
            except (RuntimeError, subprocess.TimeoutExpired) as failure:
                print(f"{name}: {failure}", flush=True)
                status = 1
    for row, label in (("deep", "4,096 tokens deep: geometric mean"), ("decode", "decode: ratio")):
        main_ratios = [ratios[name][row] for name in MAIN if row in ratios.get(name, {})]
        if main_ratios:
            print(f"{label} {geometric_mean(main_ratios):.2f}")
    return status


if __name__ == "__main__":
    sys.exit(main())

"""Times stock llama.cpp on a GPU with and without Solder, in turns, on random weights."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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
SPEEDS = {"decode": "tg128", "deep": "d4096", "prefill": "pp512", "4": "s4", "8": "s8"}
ROWS = [*SPEEDS, "split", "start", "memory", "growth", "identical", "check"]
PRODUCTS_ONLY = ["--no-early", "--rules", str(Path(__file__).with_name("product.solder"))]


class Bench:
    """Runs one model. A side is the options of `solder run`, or None for stock."""

    def __init__(self, options: argparse.Namespace, model: Path, cache: str) -> None:
        self.options, self.model, self.cache = options, model, cache
        self.report = ""
        self.seconds = 0.0

    def run(self, side: list[str] | None, *tests: str) -> dict[str, float]:
        command = [self.options.decode, str(self.model), *tests]
        if side is not None:
            command = [
                self.options.solder,
                "run",
                *self.options.flags.split(),
                *side,
                "--",
                *command,
            ]
        start = time.monotonic()
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            env={**os.environ, "SOLDER_CACHE": self.cache},
            timeout=self.options.timeout,
            check=False,
        )
        self.seconds, self.report = time.monotonic() - start, done.stderr
        if done.returncode != 0:
            raise RuntimeError(
                f"{' '.join(command)} gave {done.returncode}:\n{done.stderr[-3000:]}"
            )
        for line in done.stderr.splitlines():
            if self.options.verbose or "warning" in line:
                print("   ", line)
        return {line.split()[0]: float(line.split()[1]) for line in done.stdout.splitlines()}

    def show(self, row: str, text: str) -> None:
        print(f"{self.model.stem:22} {row:10} {text}", flush=True)

    def start(self) -> None:
        """It comes first, since it finds the cache cold and leaves it warm."""
        seconds = []
        for turn in range(5):
            self.run(None if turn % 2 else [], "start")
            seconds.append(self.seconds)
        stock = min(seconds[1::2])
        self.show(
            "start", f"{seconds[0] - stock:+.2f} s cold, {min(seconds[2::2]) - stock:+.2f} s warm"
        )

    def speeds(self, rows: list[str]) -> dict[str, float]:
        """Each side goes first in every other round."""
        tests = [SPEEDS[row] for row in rows]
        stock, ours = [], []
        for number in range(self.options.rounds):
            for is_stock in (number % 2 == 0, number % 2 == 1):
                if is_stock:
                    stock.append(self.run(None, *tests, "bytes"))
                else:
                    ours.append(self.run([], *tests))
        ratios = {}
        for row, test in zip(rows, tests, strict=True):
            each = sorted(b[test] / a[test] for a, b in zip(stock, ours, strict=True))
            ratios[row] = statistics.median(each)
            before, after = (statistics.median(r[test] for r in side) for side in (stock, ours))
            text = f"{before:8.0f} {after:8.0f} {ratios[row]:6.2f}  {each[0]:.2f} to {each[-1]:.2f}"
            if row in ("decode", "deep"):
                limit = self.options.bandwidth * 1e9 / stock[0]["bytes"]
                text += f"  {before / limit:4.0%} and {after / limit:4.0%} of the limit"
            self.show(row if not row.isdigit() else f"{row} at once", text)
        return ratios

    def split(self) -> None:
        sides: list[list[str] | None] = [None, PRODUCTS_ONLY, ["--no-early"], []]
        speeds = [self.run(side, "start", "tg128")["tg128"] for side in sides]
        product, fusion, early = (b / a for a, b in zip(speeds, speeds[1:], strict=False))
        self.show(
            "split", f"{product:.2f} product x {fusion:.2f} fusion x {early:.2f} early launch"
        )

    def memory(self) -> None:
        more = self.run([], "memory")["memory"] - self.run(None, "memory")["memory"]
        self.show("memory", f"{more:+.0f} MiB")

    def growth(self) -> None:
        self.show("growth", f"{self.run([], 'growth')['growth']:+.0f} MiB over 10,000 tokens")

    def identical(self) -> None:
        if self.run([], "logits") != self.run(["--no-early"], "logits"):
            raise RuntimeError("the logits DIFFER with and without early launch")
        self.show("identical", "the logits are the same with and without early launch")

    def check(self) -> None:
        self.run(["--check", "--verify"], "logits")
        self.show("check", self.report.splitlines()[-1].removeprefix("solder: "))

    def measure(self, rows: list[str]) -> dict[str, float]:
        speeds = [row for row in SPEEDS if row in rows]
        if "start" in rows:
            self.start()
        ratios = self.speeds(speeds) if speeds else {}
        for row in ("split", "memory", "growth", "identical", "check"):
            if row in rows:
                getattr(self, row)()
        return ratios


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for program in ("solder", "decode", "random_model"):
        parser.add_argument(program)
    parser.add_argument("--folder", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--models", nargs="+", default=MAIN + OTHERS, help="NAME or NAME.TYPE")
    parser.add_argument(
        "--rows",
        nargs="+",
        choices=ROWS,
        help="by default all for the first model, all but growth for the five main ones, "
        "and decode for the rest",
    )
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
    for name in options.models:
        with tempfile.TemporaryDirectory() as cache:
            try:
                bench = Bench(options, options.folder / f"{name}.gguf", cache)
                ratios[name] = bench.measure(rows_for(options, name))
            except (RuntimeError, subprocess.TimeoutExpired) as failure:
                print(f"{name}: {failure}", flush=True)
                status = 1
    for row, label in (("deep", "4,096 tokens deep: geometric mean"), ("decode", "decode: ratio")):
        main_ratios = [ratios[name][row] for name in MAIN if row in ratios.get(name, {})]
        if main_ratios:
            print(f"{label} {statistics.geometric_mean(main_ratios):.2f}")
    return status


if __name__ == "__main__":
    sys.exit(main())

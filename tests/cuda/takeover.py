"""Stock llama.cpp on a real GPU under `solder run`, as it is really used.

    takeover.py SOLDER LOGITS RANDOM_MODEL

In each scenario the logits must be near stock's, the same to the bit without early launch, and
each fused command must agree with ggml's own nodes.
"""

import math
import os
import subprocess
import sys
import tempfile
from array import array
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The largest error over the root mean square of the logits. Unrelated logits are about 5 apart.
F16_NOISE, Q8_NOISE = 0.02, 0.3

TRIALS = [
    ("dense", "f32", "long+gpu", F16_NOISE),
    ("dense", "f16", "contexts+gpu", F16_NOISE),
    ("dense", "Q4_K_M", "models+gpu", Q8_NOISE),
    ("dense", "Q4_K_M", "several+q8_0+yarn+gpu", Q8_NOISE),
    ("dense", "q8_0", "one+lora+gpu", Q8_NOISE),
    ("dense", "f32", "one+last", F16_NOISE),
    ("experts", "q8_0", "several+gpu", Q8_NOISE),
    ("experts", "f32", "one+host+gpu", F16_NOISE),
    ("delta-net", "f32", "contexts+gpu", F16_NOISE),
    ("delta-net", "q8_0", "one+last", Q8_NOISE),
    ("delta-net", "q8_0", "one+nkvo+gpu", Q8_NOISE),
    ("mamba2", "f32", "several+gpu", F16_NOISE),
]

solder, logits, random_model = sys.argv[1:]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if done.returncode != 0 or "warning" in done.stderr:
        raise RuntimeError(
            f"{' '.join(map(str, command))} gave {done.returncode}:\n{done.stderr[-1500:]}"
        )
    return done.stderr


def difference(expected: bytes, got: bytes) -> float:
    a, b = array("f", expected), array("f", got)
    errors = [abs(x - y) for x, y in zip(a, b, strict=True)]
    size = math.sqrt(sum(x * x for x in a) / len(a))
    return math.inf if math.isnan(sum(errors)) else max(errors) / size


def compare(folder: Path, name: str, weights: str, scenario: str) -> float:
    model, stock, early, late = (folder / file for file in ("model", "stock", "early", "late"))
    run(random_model, name, weights, model)
    run(random_model, name, "lora", folder / "model.lora")
    fused, program = (solder, "run"), (logits, model, scenario)
    # On a GPU stock takes f32 products of several tokens in TF32. A delta net gathers those errors
    # until stock is as far from its own logits on the CPU as is allowed, so those are compared.
    drifts = (name, weights) == ("delta-net", "f32")
    run(logits, model, scenario.removesuffix("+gpu") if drifts else scenario, stock)
    if "start early, verified" not in run(*fused, "--verify", "--", *program, early):
        raise RuntimeError("nothing was taken over")
    run(*fused, "--no-early", "--", *program, late)
    if early.read_bytes() != late.read_bytes():
        raise RuntimeError("the logits differ with and without early launch")
    run(*fused, "--check", "--tokens", "20", "--", *program, late)
    return difference(stock.read_bytes(), early.read_bytes())


def passes(trial: tuple[str, str, str, float]) -> bool:
    *words, tolerance = trial
    with tempfile.TemporaryDirectory() as folder:
        try:
            error = compare(Path(folder), *words)
            verdict = f"{error:.2g} from stock, and {tolerance} is allowed"
        except (RuntimeError, subprocess.TimeoutExpired) as failure:
            error, verdict = math.inf, str(failure)
    print(f"{'ok' if error <= tolerance else 'FAILED'}: {' '.join(words)}: {verdict}", flush=True)
    return error <= tolerance


with ThreadPoolExecutor(os.cpu_count()) as pool:
    sys.exit(0 if all(list(pool.map(passes, TRIALS))) else 1)

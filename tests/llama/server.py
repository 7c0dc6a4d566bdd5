"""Stock llama-server under `solder run`, with more clients than slots.

    server.py SOLDER RANDOM_MODEL LLAMA_SERVER [GPU]

Each answer's probabilities must be near stock's, and each fused command must agree with ggml's own
nodes. Solder's report must name the GPU, if one is given.
"""

import http.client
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

solder, random_model, llama_server, *gpu = sys.argv[1:]

# The largest difference of a log-probability. On a GPU stock takes f32 products of several tokens
# in TF32, which has the digits of f16, and a recurrent state gathers those errors.
F32_NOISE, Q8_NOISE = (0.1 if gpu else 0.03), 0.3
TRIALS = [("dense", "Q4_K_M", Q8_NOISE), ("delta-net", "f32", F32_NOISE)]
SLOTS, CLIENTS, SECONDS = 4, 6, 120

Step = dict[int, float]  # the log-probabilities of the likeliest tokens


def request(address: Path, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    connection = http.client.HTTPConnection("server")
    connection.sock = socket.socket(socket.AF_UNIX)
    try:
        connection.sock.settimeout(SECONDS)
        connection.sock.connect(str(address))
        connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
        return dict(json.load(connection.getresponse()))
    finally:
        connection.close()


def wait_until_ready(server: "subprocess.Popen[bytes]", address: Path) -> None:
    deadline = time.monotonic() + SECONDS
    while not address.exists() or request(address, "/health").get("status") != "ok":
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError("the server did not start")
        time.sleep(0.05)


def complete(address: Path, client: int) -> list[Step]:
    """A bias dictates the tokens, so that rounding cannot change them."""
    body = {
        "prompt": [(client * 31 + i * 7) % 90 + 1 for i in range(3 + 11 * client)],
        "n_predict": 12 + 5 * client,
        "logit_bias": [[client + 1, 1000]],
        "temperature": 0,
        "n_probs": 50,
    }
    steps = request(address, "/completion", body)["completion_probabilities"]
    if len(steps) != body["n_predict"]:
        raise RuntimeError(f"client {client} got {len(steps)} tokens")
    return [{top["id"]: top["logprob"] for top in step["top_logprobs"]} for step in steps]


def serve(folder: Path, *launcher: str) -> tuple[list[Step], str]:
    """Returns the steps of all answers, and Solder's report."""
    address, log = folder / "server.sock", folder / "log"
    address.unlink(missing_ok=True)
    options = ["-m", folder / "model", "--host", address, "-np", SLOTS, "-c", 1024, "-t", 2]
    with log.open("w") as output:
        command = [*launcher, llama_server, *map(str, options)]
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        wait_until_ready(server, address)
        with ThreadPoolExecutor(CLIENTS) as pool:
            answers = list(pool.map(lambda client: complete(address, client), range(CLIENTS)))
    finally:
        server.terminate()
        if server.wait(SECONDS) != 0:
            sys.exit(f"{' '.join(command)} gave {server.returncode}:\n{log.read_text()[-3000:]}")
    report = "".join(re.findall(r"^solder: .*\n", log.read_text(), re.MULTILINE))
    return [step for answer in answers for step in answer], report


def difference(stock: list[Step], ours: list[Step]) -> float:
    """Over stock's five likeliest tokens at each step."""
    return max(
        abs(logarithm - got.get(token, -1000))
        for expected, got in zip(stock, ours, strict=True)
        for token, logarithm in list(expected.items())[:5]
    )


def passes(name: str, weights: str, tolerance: float) -> bool:
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        subprocess.run([random_model, name, weights, folder / "model"], check=True)
        stock, _ = serve(folder)
        ours, report = serve(folder, solder, "run", "--verify", "--")
        _, verdict = serve(folder, solder, "run", "--check", "--")
    error, unrelated = difference(stock, ours), difference(stock, stock[::-1])
    is_fused = all(word in report for word in [*gpu, " fired "]) and "warning" not in report
    ok = error <= tolerance < unrelated and is_fused and "all agree with ggml" in verdict
    print(f"{'ok' if ok else 'FAILED'}: llama-server, {name} {weights}: {error:.2g} from stock")
    print("" if ok else report + verdict, end="", flush=True)
    return ok


results = [passes(*trial) for trial in TRIALS]
sys.exit(0 if all(results) else 1)

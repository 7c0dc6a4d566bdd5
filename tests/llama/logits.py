"""An ordinary user of llama-cpp-python, which knows nothing of Solder.

It writes the logits of a prefill and some decodes to a file, as floats:

    logits.py MODEL FILE
"""

import importlib
import sys

# `make lint` must pass where the package is not installed.
llama_cpp = importlib.import_module("llama_cpp")

model_path, logits_path = sys.argv[1:]
model = llama_cpp.Llama(
    model_path, n_ctx=64, n_threads=2, n_threads_batch=2, logits_all=True, verbose=False
)
model.eval(range(3, 20))
for token in range(100, 104):
    model.eval([token])
model.scores[: model.n_tokens].tofile(logits_path)

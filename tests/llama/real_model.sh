#!/usr/bin/env bash
# Stock llama.cpp on a real model, with and without Solder: the greedy text must be the same, and
# the perplexity within 0.1%.
#
#     real_model.sh SOLDER LLAMA_BIN MODEL
set -euo pipefail

solder=$1 bin=$2 model=$3
here=$(dirname "$0")
log=$(mktemp)
trap 'rm -f "$log"' EXIT

fail() {
    tail -n 30 "$log" >&2
    echo "llama: $1" >&2
    exit 1
}

# Both take the words to put before the program.
greedy_text() {
    "$@" "$bin/llama-completion" --model "$model" --threads 2 --n-gpu-layers 0 --ctx-size 256 \
        --temp 0 --n-predict 48 --no-conversation --prompt 'The capital of France is' \
        2>"$log" </dev/null || fail "llama-completion failed"
}

perplexity() {
    "$@" "$bin/llama-perplexity" --model "$model" --threads 2 --n-gpu-layers 0 --ctx-size 128 \
        --batch-size 256 --chunks 2 --file "$here/sample.txt" >"$log" 2>&1 ||
        fail "llama-perplexity failed"
    sed -n 's/.*Final estimate: PPL = \([0-9.]*\).*/\1/p' "$log"
}

must_have_fused() {
    grep -q '^solder: .* fired ' "$log" || fail "no rule fired"
    grep '^solder: ' "$log"
}

plain_text=$(greedy_text env)
[[ $plain_text == *Paris* ]] || fail "the converted model is broken: $plain_text"
fused_text=$(greedy_text "$solder" run --verify --)
must_have_fused
[ "$fused_text" = "$plain_text" ] || fail "the texts differ:"$'\n'"$plain_text"$'\n'"$fused_text"
echo "llama: the same text: $fused_text"

plain=$(perplexity env)
fused=$(perplexity "$solder" run --verify --)
must_have_fused
echo "llama: perplexity $plain, and $fused with Solder"
awk -v a="$plain" -v b="$fused" 'BEGIN { exit !(a > 0 && b > 0.999 * a && b < 1.001 * a) }' ||
    fail "the perplexities differ by more than 0.1%"

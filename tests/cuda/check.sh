#!/usr/bin/env bash
# check.sh SOLDER SUITE GRAPH...: everything that needs a GPU. The parts run side by side, and each
# one's output is shown whole.
set -euo pipefail
solder=$1 suite=$2
shift 2

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
parts=()

start() {
    { echo "== $*" && "$@"; } >"$logs/${#parts[@]}" 2>&1 &
    parts+=($!)
}

# The comparison runs in a child process, whose exit status the command does not pass on.
sanitize() {
    compute-sanitizer --target-processes all --print-limit 0 --tool "$@" 2>&1 || true
}

memcheck() {
    local output
    output=$(sanitize memcheck "$@")
    echo "$output"
    grep -q 'agrees with ggml$' <<<"$output" && grep -q 'ERROR SUMMARY: 0 errors' <<<"$output"
}

# It reports hazards within cuBLAS 13's own kernels for Hopper, whoever launches them. Those are
# counted, and anything else that it has to say is a failure.
racecheck() {
    local output rest cublas='(Read|Write) access at nvjet_'
    output=$(sanitize racecheck "$@")
    rest=$(grep -Ev "$cublas|^=+ *$" <<<"$output")
    echo "$rest"
    echo "$(grep -Ec "Race reported between $cublas" <<<"$output") of them are within cuBLAS"
    grep -q 'agrees with ggml$' <<<"$rest" && grep -q 'RACECHECK SUMMARY' <<<"$rest" &&
        [ "$(grep -c '^=====' <<<"$rest")" -eq 2 ]
}

# This one fills the compile cache, and says so if there is no GPU.
"$solder" exec --device cuda tests/cases/plain.json

start "$suite"
for rules in rules tests/cuda/ops.solder tests/gen/kernel/{lab,shapes,quantized}.solder; do
    start "$solder" test --device cuda "$rules"
done
for graph in "$@"; do
    start "$solder" exec --device cuda "$graph"
    start "$solder" exec --device cuda "$graph" --limit 0
    start "$solder" exec --device cuda "$graph" --placed
    start memcheck "$solder" exec --device cuda "$graph"
    start racecheck "$solder" exec --device cuda "$graph"
done

failed=0
for i in "${!parts[@]}"; do
    wait "${parts[i]}" || { failed=$((failed + 1)) && echo FAILED >>"$logs/$i"; }
    cat "$logs/$i"
done
echo "cuda: $failed of ${#parts[@]} parts failed"
[ "$failed" -eq 0 ]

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
sanitized() {
    local output
    output=$(compute-sanitizer --target-processes all --tool "$@" 2>&1) || true
    echo "$output"
    grep -q 'agrees with ggml$' <<<"$output" && grep -Eq 'SUMMARY: 0 (errors|hazards)' <<<"$output"
}

# This one fills the compile cache, and says so if there is no GPU.
"$solder" exec --device cuda tests/cases/plain.json

start "$suite"
for rules in rules tests/cuda/ops.solder tests/gen/kernel/lab.solder; do
    start "$solder" test --device cuda "$rules"
done
for graph in "$@"; do
    start "$solder" exec --device cuda "$graph"
    start "$solder" exec --device cuda "$graph" --limit 0
    start "$solder" exec --device cuda "$graph" --placed
    start sanitized memcheck "$solder" exec --device cuda "$graph"
    # racecheck reports hazards inside the Hopper kernels of cuBLAS 13, whoever launches them.
    start sanitized racecheck --kernel-name-exclude kns=nvjet \
        "$solder" exec --device cuda "$graph"
done

failed=0
for i in "${!parts[@]}"; do
    wait "${parts[i]}" || { failed=$((failed + 1)) && echo FAILED >>"$logs/$i"; }
    cat "$logs/$i"
done
echo "cuda: $failed of ${#parts[@]} parts failed"
[ "$failed" -eq 0 ]

#!/usr/bin/env bash
# check.sh SOLDER [OPTION]...: all that is too long for `make test`, on as many cores as there are.
# The options are for `solder test`, such as --written-only. A part's output is shown if it fails.
set -euo pipefail
solder=$1
shift
export SOLDER_VULKAN_VALIDATE=${SOLDER_VULKAN_VALIDATE-1}
model=tests/vulkan/smollm2-135m.decode-nofa.json

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
parts=0

# A rule that could not be compared is a failure too.
run_part() {
    local log=$work/$1.log
    shift
    if "$@" >"$log" 2>&1 && ! grep -q 'was not compared' "$log"; then
        echo "ok     $*: $(tail -n 1 "$log")"
    else
        touch "$log.failed"
        echo "FAILED $*"$'\n'"$(grep -v ': untested: ' "$log")"
    fi
}

start() {
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n; done
    run_part "$parts" "$@" &
    parts=$((parts + 1))
}

all_shaders_are_valid() {
    "$solder" gen rules --target vulkan --ops -o "$work/shaders" &&
        find "$work/shaders" -name '*.spv' -print0 | xargs -0 -n 1 spirv-val --target-env vulkan1.2 &&
        echo "$(find "$work/shaders" -name '*.spv' | wc -l) modules"
}

start all_shaders_are_valid
for rules in rules tests/cuda/ops.solder tests/gen/kernel/{products,shapes,quantized}.solder; do
    start "$solder" test --device vulkan "$rules" "$@"
    start "$solder" test --device vulkan "$rules" "$@" --specialize
done
start env SOLDER_PORTABLE=1 "$solder" test --device vulkan rules "$@"
start env SOLDER_PORTABLE=1 "$solder" test --device vulkan rules "$@" --specialize
start "$solder" exec --device vulkan "$model"
start "$solder" exec --device vulkan "$model" --specialize
wait

failed=$(find "$work" -name '*.failed' | wc -l)
echo "vulkan: $failed of $parts parts failed"
[ "$failed" -eq 0 ]

#!/usr/bin/env bash
# llama-bench with and without Solder, in turns. R is the worst row.
#
#     llama.sh SOLDER LLAMA_BENCH NATIVE_PREFIX ROUNDS MODEL...
set -euo pipefail

solder=$1 bench=$2 native=$3/lib rounds=$4
shift 4
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# The programs' own run path would win over LD_LIBRARY_PATH.
libraries=$native/libggml-base.so:$native/libggml-cpu.so:$native/libggml.so

# Takes a model and the words to put before the program. Prints "prefill SPEED" and "decode SPEED".
measure() {
    # shellcheck disable=SC2016 # it is the inner shell that must expand them
    "${@:2}" sh -c 'LD_PRELOAD=${LD_PRELOAD:-}:$0 exec "$@"' "$libraries" \
        "$bench" --model "$1" --threads 2 --n-prompt 128 --n-gen 32 --repetitions 2 --output csv \
        2>"$log" |
        awk -F '","' 'NR > 1 { print $(NF - 6) == 0 ? "prefill" : "decode", $(NF - 1) }' ||
        { cat "$log" >&2; exit 1; }
}

# Prints "MODEL TEST SIDE SPEED". Each side goes first in every other round.
measure_all() {
    local model round side sides=(ggml solder ggml)
    for model in "$@"; do
        for ((round = 0; round < rounds; round++)); do
            for side in "${sides[@]:round%2:2}"; do
                if [ "$side" = ggml ]; then
                    measure "$model" env
                else
                    measure "$model" "$solder" run --
                    grep -q ' fired ' "$log" || { cat "$log" >&2; exit 1; }
                fi | sed "s/^[a-z]*/$(basename "$model" .Q4_K_M.gguf) & $side/"
            done
        done
    done
}

speeds=$(measure_all "$@")
awk -v rounds="$rounds" '
    # Leaves the values sorted in the second array.
    function median(values, into,    i, k) {
        for (i = 1; i <= rounds; i++) {
            for (k = i; k > 1 && into[k - 1] > values[i]; k--)
                into[k] = into[k - 1]
            into[k] = values[i]
        }
        return (into[int((rounds + 1) / 2)] + into[int(rounds / 2) + 1]) / 2
    }
    {
        row = sprintf("%-14s %-8s", $1, $2)
        if (!(row in seen))
            rows[seen[row] = ++count] = row
        speed[row, $3, ++turns[row, $3]] = $4
    }
    END {
        printf "Tokens a second on 2 threads: medians of %d rounds\n", rounds
        printf "%-23s %8s %8s %6s  %s\n", "", "ggml", "Solder", "ratio", "its range"
        for (r = 1; r <= count; r++) {
            for (i = 1; i <= rounds; i++) {
                theirs[i] = speed[rows[r], "ggml", i]
                ours[i] = speed[rows[r], "solder", i]
                ratios[i] = ours[i] / theirs[i]
            }
            ratio = median(ratios, range)
            printf "%s %8.1f %8.1f %6.2f  %.2f to %.2f\n", rows[r], median(theirs, unused),
                median(ours, unused), ratio, range[1], range[rounds]
            if (!worst || ratio < worst)
                worst = ratio
        }
        printf "llama: ratio %.2f\n", worst
    }' <<<"$speeds"

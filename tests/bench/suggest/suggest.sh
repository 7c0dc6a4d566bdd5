#!/usr/bin/env bash
# suggest.sh SOLDER FOLDER GRAPH...: the commands that each graph has with the library, with what
# `suggest` writes for that graph added, and after a second round. Fails if a rule fails its tests.
# The rules stay in FOLDER. TEST_FLAGS goes to `solder test`, for example to name a ggml.
set -euo pipefail

solder=$1
folder=$2
shift 2
mkdir -p "$folder"
read -ra test_flags <<<"${TEST_FLAGS:-}"

commands() { "$solder" plan "$@" | sed -n 's/.* -> \([0-9]*\) command.*/\1/p'; }
row() { printf '%-28s %7s %5s %9s %6s  %s\n' "$@"; }

status=0
row graph library rules suggested second tests
for graph; do
    name=$(basename "$graph" .json)
    first=$folder/$name.solder
    "$solder" suggest "$graph" >"$first"
    after=$(commands "$graph" --rules built-in --rules "$first")
    second=$("$solder" suggest "$graph" --rules built-in --rules "$first" |
        sed -n '1s/.* become \([0-9]*\).*/\1/p')
    rules=$(grep -c '^rule ' "$first" || true)
    tests=none
    if [ "$rules" -gt 0 ]; then
        "$solder" test "$first" "${test_flags[@]}" >"$folder/$name.log" 2>&1 || status=1
        tests=$(tail -n 1 "$folder/$name.log")
    fi
    row "$name" "$(commands "$graph")" "$rules" "$after" "${second:-$after}" "$tests"
done
exit $status

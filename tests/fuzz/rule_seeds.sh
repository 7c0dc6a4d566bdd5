#!/usr/bin/env bash
# rule_seeds.sh FOLDER FILE...: cuts manual pages and rule files into small inputs for the fuzzer.
set -euo pipefail

folder=$1
shift
count=0
save() {
    count=$((count + 1))
    printf '%s' "$1" >"$folder/$count"
}

for file in "$@"; do
    shared=$'use ggml\n' kind='' text=''
    while IFS= read -r line; do
        case $kind:$line in
        :'```solder') kind=example text='' ;;
        :'rule '*) kind=rule text=$line$'\n' ;;
        :'pattern '* | :'extern '*) kind=shared text=$line$'\n' ;;
        example:'```') save "$text" && kind='' ;;
        rule:'}') save "$shared$text}" && kind='' ;;
        shared:) shared+=$text kind='' ;;
        *) text+=$line$'\n' ;;
        esac
    done <"$file"
done

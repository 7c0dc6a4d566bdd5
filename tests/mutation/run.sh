#!/bin/bash
# Breaks one check at a time, in a copy of its file, and expects a named test to fail.
#
#     run.sh LIST
#
# A line of LIST is a source file, or a mutant of the last one: FUNCTION | OLD | NEW | TEST. Lines
# that repeat FUNCTION and OLD take its occurrences in turn. suite.mk sets the environment.
#
# The test must first pass with the file as it is, built in the same way. A time-out is no failure.
set -euo pipefail

list=$1
work=$BUILD/tests/mutation/$(basename "$list" .txt)
read -ra compile <<<"${COMPILE:?} -O0 -g0 -w"
read -ra link <<<"${LINKER:?}"
read -ra libraries <<<"${LIBRARIES:?}"
read -ra boot_objects <<<"${BOOT_OBJECTS:?}"

# patch FILE FUNCTION OLD NEW OCCURRENCE: prints the patched file, or fails.
patch() {
    FUNCTION=$2 OLD=$3 NEW=$4 awk -v left="$5" '
        /^[a-zA-Z]/ && $0 ~ "[ *]" ENVIRON["FUNCTION"] "\\(" { inside = 1 }
        inside && (at = index($0, ENVIRON["OLD"])) && --left == 0 {
            $0 = substr($0, 1, at - 1) ENVIRON["NEW"] substr($0, at + length(ENVIRON["OLD"]))
        }
        /^}/ { inside = 0 }
        { print }
        END { exit left > 0 }' "$1"
}

# The language suite tests generated code, so a mutant of the compiler must write that again.
generate_language() {
    "${link[@]}" -o "$work/boot" "$work/mutant.o" "${boot_objects[@]}" "${libraries[@]}"
    "$work/boot" gen tests/gen/match/language/language.solder -I rules --prefix language -o "$work"
    "${compile[@]}" -DSOLDER_TRACE -c "$work/language.c" -o "$work/language.o"
}

# build FILE SUITE: links the suite with the mutant, which keeps the original out of its archive.
build() {
    local objects=("$work/mutant.o") source
    "${compile[@]}" -c "$work/mutant.c" -o "$work/mutant.o"
    for source in "$2"/*.c; do
        objects+=("$BUILD/obj/${source%.c}.o")
    done
    if [[ $2 == tests/gen/match/language && $1 == gen/* ]]; then
        generate_language
        objects+=("$work/language.o")
    elif [[ $2 == tests/gen/match/language ]]; then
        objects+=("$BUILD/obj/$2/language.o")
    fi
    "${link[@]}" -o "$work/run" "${objects[@]}" "${libraries[@]}"
}

# run HOME: runs the tests of that file. A mutant may loop for ever, so each gets half a minute.
run() {
    CK_TIMEOUT_MULTIPLIER=0.25 CK_RUN_CASE=$(basename "$1") "$work/run" >"$work/log" 2>&1
}

# control FILE HOME: whether those tests pass with no mutant.
control() {
    if [[ ! -v controls["$1 $2"] ]]; then
        cp "$1" "$work/mutant.c"
        build "$1" "$(dirname "$2")"
        controls["$1 $2"]=false
        if run "$2"; then controls["$1 $2"]=true; fi
    fi
    ${controls["$1 $2"]}
}

# try FILE FUNCTION OLD NEW OCCURRENCE TEST: sets `fault`, unless the test fails.
try() {
    local home
    fault=
    if ! home=$(grep -rlE --include='*.c' "^TEST(_EACH)?\($6[,)]" tests); then
        fault="there is no test $6"
    elif ! control "$1" "$home"; then
        fault="$home fails without the mutant"
    elif ! patch "${@:1:5}" >"$work/mutant.c"; then
        fault="the patch no longer applies"
    else
        build "$1" "$(dirname "$home")"
        run "$home" || true
        if ! grep -q ":[FE]:[^:]*:$6:" "$work/log"; then
            fault="$6 does not fail"
        elif ! grep -qP ":[FE]:[^:]*:$6:(?!.*Test timeout expired)" "$work/log"; then
            fault="$6 only times out"
        fi
    fi
}

mkdir -p "$work"
declare -A occurrences controls
count=0 faults=0
while IFS= read -r line; do
    [[ -z $line || $line == \#* ]] && continue
    if [[ $line != *' | '* ]]; then
        file=$line
        continue
    fi
    IFS=$'\t' read -r name old new test <<<"${line// | /$'\t'}"
    key="$file $name $old"
    occurrences[$key]=$((${occurrences[$key]:-0} + 1))
    try "$file" "$name" "$old" "$new" "${occurrences[$key]}" "$test"
    count=$((count + 1))
    if [[ $fault ]]; then
        echo "$list: $file, $name(), '$old' to '$new': $fault" >&2
        faults=$((faults + 1))
    fi
done <"$list"

echo "$list: $((count - faults)) of $count mutants fail their tests"
((count > 0 && faults == 0))

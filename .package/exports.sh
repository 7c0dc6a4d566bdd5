#!/usr/bin/env bash
# exports.sh ARCHIVE HEADER...: a version script that exports the archive's functions which the
# headers declare. Internal functions start with solder_ too, so no wildcard can tell them apart.
set -euo pipefail
export LC_ALL=C

archive=$1
shift

defined=$(nm --defined-only --extern-only "$archive" | awk '$2 == "T" { print $3 }' | sort -u)
declared=$(grep -hP '^(?!static)[a-z]' "$@" | grep -oE '\bsolder_\w+\(' | tr -d '(' | sort -u)

echo '{ global:'
comm -12 <(echo "$defined") <(echo "$declared") | sed 's/.*/    &;/'
echo 'local: *; };'

#!/usr/bin/env bash
# man.sh SOLDER: the man page, made from the command's own --help.
set -euo pipefail

solder=$1

# Turns one --help into roff. Under a heading such as "Options:", each indented line is an item.
roff() {
    sed -E '
        s/\\/\\e/g; s/-/\\-/g; s/`/\\(ga/g; s/\x27/\\(aq/g; s/^\./\\\&./
        s/^Usage: (solder [a-z]*)(.*)/\\fB\1\\fR\2\n.PP/
        /^Commands:$/,/^$/ s/^  ([a-z]+) +/.TP\n.B \1\n/
        /^Options:$/,/^$/ s/^ +((\\-., )?\\-\\-[a-z\\-]+)( [A-Z=]+)? +/.TP\n\\fB\1\\fR\\fI\3\\fR\n/
        s/^ +(.*)/.RS\n.nf\n\1\n.fi\n.RE/
        s/^(Commands|Options|Example):$/.PP\n&/
        s/^$/.PP/' | uniq
}

echo ".TH SOLDER 1 \"\" \"$("$solder" --version)\" \"User Commands\""
echo '.nh'
echo '.ad l'
echo '.SH NAME'
echo 'solder \- turn fusion rules into C matchers that cannot fuse wrongly'
echo '.SH SYNOPSIS'
"$solder" --help | head -n 1 | roff
echo '.SH DESCRIPTION'
"$solder" --help | tail -n +3 | roff
echo '.SH COMMANDS'
for command in $("$solder" --help | sed -nE '/^Commands:$/,/^$/ s/^  ([a-z]+) .*/\1/p'); do
    echo ".SS $command"
    "$solder" "$command" --help | roff
done

#!/usr/bin/env bash
# Prints a session that uses each method of the language server.
set -euo pipefail

send() { printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1"; }
about() { send '{'"$1"'"method":"textDocument/'"$2"'","params":{'"$3"'"textDocument":{"uri":"file:///%61/'"$4"'}}}'; }

send '{"id":0,"method":"initialize"}'
about '' didOpen '' 'a.solder","text":"use b\nrule r { y = p(x) }"'
about '' didOpen '' 'b.solder","version":1,"text":"op f(x)\npattern p(x) = f(x)"'
about '' didChange '"contentChanges":[{"text":"use a"}],' 'b.solder"'
for method in completion hover definition formatting; do
    about '"id":1,' $method '"position":{"line":1,"character":13},' 'a.solder"'
done
about '' didSave '' 'a.solder"'
about '' didClose '' 'b.solder"'
send '{"id":2,"method":"shutdown"}'
send '{"method":"exit"}'

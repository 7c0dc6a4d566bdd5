#!/usr/bin/env bash
# browser.sh SOLDER FOLDER: opens the pages of the test graphs in headless Chromium. Each must load
# without a complaint, and parse into the elements that were written. Screenshots stay in FOLDER.
set -euo pipefail

solder=$1
mkdir -p "$2"
folder=$(realpath "$2")

fail() {
    echo "browser: $*" >&2
    exit 1
}

# Chromium's sandbox does not start as root, which is how containers run it.
browse() {
    chromium --headless --no-sandbox --disable-background-networking --enable-logging=stderr \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$folder/profile" "$@" \
        2>"$folder/log"
    if grep CONSOLE "$folder/log"; then
        fail "Chromium complained of ${*: -1}"
    fi
}

tags() { grep -o '<[a-z][a-z0-9]*[ >]' | tr -d '<> ' | grep -vx tbody; }

command -v chromium >/dev/null || fail "there is no chromium; install the package of that name"
for graph in tests/graphs/qwen3.5-0.8b.decode.json tests/gen/tools/plan/hostile.json; do
    page=$folder/$(basename "$graph" .json)
    "$solder" plan "$graph" --html "$page.html" >/dev/null
    browse --dump-dom "file://$page.html" >"$page.dom"
    cmp <(tags <"$page.html") <(tags <"$page.dom") || fail "$page.html parses into other elements"

    browse --screenshot="$page.light.png" --window-size=1366,4000 "file://$page.html"
    browse --screenshot="$page.dark.png" --window-size=500,4000 \
        --blink-settings=preferredColorScheme=0 "file://$page.html"
    echo "$page.html: fine; see $page.light.png and $page.dark.png"
done

# The first command that the browser shows under "What is left" must draft a rule.
graph=tests/graphs/qwen3.5-0.8b.decode.json
page=$folder/$(basename "$graph" .json)
nodes=$(sed -n 's/.*<code>solder suggest GRAPH --nodes \([0-9,]*\)<.*/\1/p;T;q' "$page.dom")
"$solder" suggest "$graph" --nodes "$nodes" >"$page.solder"
grep -q '^rule ' "$page.solder" || fail "--nodes $nodes drafts no rule"
sed 's/<details class="left"/& open=""/' "$page.html" >"$page.open.html"
browse --screenshot="$page.left.png" --window-size=1366,2400 "file://$page.open.html"
echo "$page.solder: drafted from the page; see $page.left.png"

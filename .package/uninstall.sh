#!/usr/bin/env bash
# uninstall.sh PREFIX: removes what install.sh noted there, whichever release that was, and those of
# Solder's own folders that are then empty. A user's files stay.
set -euo pipefail

manifest=lib/solder/manifest
[ -e "$1/$manifest" ] || exit 0
cd "$1/"

xargs --delimiter='\n' rm -f -- <$manifest
rm $manifest
for folder in {include,lib,lib/cmake,share,src}/solder; do
    [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
done

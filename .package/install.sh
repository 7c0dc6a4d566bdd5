#!/usr/bin/env bash
# install.sh BUILD PREFIX: copies the command, and all that the build has laid out beside it.
# Each file is noted in a manifest first, so that even half an installation can be removed.
set -euo pipefail
umask 022

build=$1
prefix=$2
manifest=$prefix/lib/solder/manifest
ggml=lib/solder/ggml

# put FILE NAME: NAME is relative to the prefix.
put() {
    echo "$2" >>"$manifest"
    mkdir -p "$prefix/${2%/*}"
    if [ -L "$1" ]; then
        ln -sfn "$(readlink "$1")" "$prefix/$2"
    elif [ -x "$1" ]; then
        install -m 755 "$1" "$prefix/$2"
    else
        install -m 644 "$1" "$prefix/$2"
    fi
}

# Prints the libraries that the modules load from their ggml's prefix.
ggml_libraries() {
    local path own
    ldd "$build"/lib/solder/*.so | sed -n 's/.* => \(.*\) (0x.*/\1/p' | while read -r path; do
        own=$build/$ggml/lib/${path##*/}
        [ ! "$path" -ef "$own" ] || echo "$own"
    done | sort -u
}

# A ggml in the source tree, where `make setup` puts it, goes when the tree does: so take a copy.
# One elsewhere is the user's own installation, and is only linked to.
put_ggml() {
    local file libraries
    if [[ $(realpath "$build/$ggml") != "$(pwd -P)"/* ]]; then
        put "$build/$ggml" $ggml
        return
    fi
    mapfile -t libraries < <(ggml_libraries)
    for file in "$build/$ggml"/include/gg{ml,uf}*.h "${libraries[@]}"; do
        put "$(realpath "$file")" "${file#"$build"/}"
    done
}

mkdir -p "${manifest%/*}"
put "$build/solder" bin/solder
find "$build"/{include,lib,share,src} ! -type d ! -path "$build/$ggml" | sort |
    while read -r file; do
        put "$file" "${file#"$build"/}"
    done
[ ! -e "$build/$ggml" ] || put_ggml

echo "installed $(wc -l <"$manifest") files in $prefix"

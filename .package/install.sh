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

# Prints the libraries that `exec` loads from a ggml's prefix.
ggml_libraries() {
    local path own cpu
    cpu=$(readelf -d "$1/lib/libggml-cpu.so" | sed -n 's/.*SONAME.*\[\(.*\)\]/\1/p')
    echo "$1/lib/${cpu:-libggml-cpu.so}"
    LD_LIBRARY_PATH='' ldd "$1/lib/libggml-cpu.so" | sed -n 's/.* => \(.*\) (0x.*/\1/p' |
        while read -r path; do
            own=$1/lib/${path##*/}
            [ ! "$path" -ef "$own" ] || echo "$own"
        done
}

# A ggml in the source tree, where `make setup` puts it, goes when the tree does: so take a copy.
# One elsewhere is the user's own installation, and is only linked to.
put_ggml() {
    local file libraries
    if [[ $(realpath "$1") != "$(pwd -P)"/* ]]; then
        put "$1" "${1#"$build"/}"
        return
    fi
    mapfile -t libraries < <(ggml_libraries "$1")
    for file in "$1"/include/gg{ml,uf}*.h "${libraries[@]}"; do
        put "$(realpath "$file")" "${file#"$build"/}"
    done
}

mkdir -p "${manifest%/*}"
put "$build/solder" bin/solder
find "$build"/{include,lib,share,src} ! -type d ! -path "$build/$ggml*" | sort |
    while read -r file; do
        put "$file" "${file#"$build"/}"
    done
for link in "$build/$ggml"*; do
    [ ! -e "$link" ] || put_ggml "$link"
done

echo "installed $(wc -l <"$manifest") files in $prefix"

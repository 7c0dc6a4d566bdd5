#!/usr/bin/env bash
# prepare.sh tarball FOLDER TARBALL | clone FOLDER
#
# Builds Solder in FOLDER/source, installs it in "FOLDER/the prefix", and deletes the source. What
# must be seen before that is left in FOLDER for the suite. GGML_ROOT names a ggml, if there is one.
set -euo pipefail
export LC_ALL=C
unset MAKEFLAGS MFLAGS MAKELEVEL BUILD GGML_PREFIX DESTDIR PREFIX

rm -rf "$2"
mkdir -p "$2/source"
work=$(realpath "$2")
source=$work/source
prefix="$work/the prefix"

build() {
    make --no-print-directory -C "$source" -j2 CFLAGS=-O0 NVCC=none "$@"
}

# The ggml lies where `make setup` would put it, and so goes with the source.
from_tarball() {
    tar --extract --file="$1" --directory="$source" --strip-components=1
    mkdir "$work/broken" "$source/build"
    for tool in re2c lemon git; do
        ln -s "$(type -P false)" "$work/broken/$tool"
    done
    if [ -n "$GGML_ROOT" ]; then
        mkdir -p "$source"/build/ggml/{include,lib}
        cp -L "$GGML_ROOT"/include/gg*.h "$source/build/ggml/include"
        ln -s "$GGML_ROOT"/lib/*.so* "$source/build/ggml/lib"
    fi
    PATH=$work/broken:$PATH
    umask 077
    build -s install PREFIX="$prefix"
    build >"$work/second-make"
}

# The repository holds the working tree, so that what is not yet committed is tested too.
clone() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
    local git=(git --git-dir="$work/origin" --work-tree=. -c user.name=test -c user.email=test@localhost)
    git init --quiet --bare "$work/origin"
    "${git[@]}" add grammar gen rules runtime tests Makefile .ci .package
    "${git[@]}" commit --quiet --message='The working tree'
    git clone --quiet "file://$work/origin" "$source"
    rm -rf "$work/origin"
}

# It is staged as a package would be, and then moved.
from_clone() {
    clone
    echo 'extern const int solder_doomed; const int solder_doomed = 1;' >"$source/runtime/json/doomed.c"
    build -s build/libsolder-json.a
    ar t "$source/build/libsolder-json.a" >"$work/members-before"
    rm "$source/runtime/json/doomed.c"

    [ -z "$GGML_ROOT" ] || ln -s "$GGML_ROOT" "$work/ggml"
    build -s install DESTDIR="$work/stage" PREFIX=/opt/solder GGML_PREFIX=../ggml
    mv "$work/stage/opt/solder" "$prefix"
    rmdir "$work"/stage{/opt,}
}

"from_$1" "${@:3}"
rm -rf "$source"

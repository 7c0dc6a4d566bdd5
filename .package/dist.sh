#!/usr/bin/env bash
# dist.sh NAME.tar.gz FILE...: packs the source tree under NAME/, with each FILE in
# .package/generated, where grammar/build.mk looks before it calls for re2c or lemon.
set -euo pipefail
export LC_ALL=C

tarball=$1
shift
name=$(basename "$tarball" .tar.gz)

stage=$(mktemp -d "$tarball.XXXXXX")
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/$name/.package/generated"

shopt -s nullglob
tar --create --exclude=__pycache__ --exclude='*~' \
    grammar gen rules runtime tests Makefile ./*.md .ci .package .clang-* .gitignore |
    tar --extract --directory="$stage/$name"
cp "$@" "$stage/$name/.package/generated"

tar --create --gzip --file="$stage/whole" --directory="$stage" --sort=name \
    --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX "$name"
mv "$stage/whole" "$tarball"

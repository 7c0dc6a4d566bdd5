#!/usr/bin/env bash
# pack.sh COMMIT ARCHIVE.tar.gz: packs what a user of the release at COMMIT has: its headers, its
# examples, and the C that its compiler wrote. Run it at the top of a clone with history.
set -euo pipefail
export LC_ALL=C

commit=$1
archive=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/source" "$work/pack"
git archive "$commit" | tar --extract --directory="$work/source"
make -s -C "$work/source" CFLAGS=-O0 build/solder-boot build/share/solder

cd "$work/source"
cp -R runtime/include tests/compat/{host,symbols} tests/examples/{ggml,own_ir} ../pack
mkdir ../pack/{library,kernels}
cp rules/*.solder ../pack/library
cp tests/gen/exec/scaled_sum.solder ../pack/kernels
awk '/^```/ { inside = /c$/; next } inside' rules/kernels/README.md >../pack/kernels/kernels.c

cd ../pack
generate() { ../source/build/solder-boot gen "$@"; }
generate host/toy.solder --prefix toy -o host/generated
generate host/toy.solder --prefix toy -o host/generated --target cuda
generate own_ir/calc.solder --prefix calc -o own_ir/generated
generate ggml/my.solder --prefix my -o ggml/generated
generate library -o library/generated
generate kernels/scaled_sum.solder -o kernels/generated --tests

tar --create --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX ./* |
    gzip -9 --no-name >"$archive"

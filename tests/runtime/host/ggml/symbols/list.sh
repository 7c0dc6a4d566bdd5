#!/usr/bin/env bash
# Prints the functions of ggml that a library links, and those that it names for dlsym().
set -euo pipefail
export LC_ALL=C

nm --undefined-only "$1" | awk '$2 ~ /^(ggml|gguf)_/ { print "links", $2 }' | sort -u

# An archive leaves every symbol to the linker.
if [[ $1 == *.so ]]; then
    readelf --string-dump=.rodata "$1" |
        sed -nE 's/^ *\[ *[0-9a-f]+\] +((ggml|gguf)_[a-z0-9_]+)$/seeks \1/p' | sort -u
fi

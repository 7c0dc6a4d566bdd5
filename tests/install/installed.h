/* The installations that prepare.sh has made. */
#ifndef TESTS_INSTALL_INSTALLED_H
#define TESTS_INSTALL_INSTALLED_H

#include "tests/support/command.h"

#include <string.h>

enum { FROM_TARBALL, FROM_CLONE, INSTALLATIONS };

/* Runs a script in the test's scratch folder, with the installed command first on PATH. The prefix
 * is in $prefix, its parent in $work, and this tree's tests/ in $tests. */
static inline Outcome use(int installation, const char *script)
{
    static const char *const FOLDERS[] = {BUILD_DIR "/tests/install/from-tarball",
                                          BUILD_DIR "/tests/install/from-clone"};
    static const char START[] =
        "work=$(realpath \"$1\") tests=$PWD/tests; cd \"$2\"\n"
        "prefix=\"$work/the prefix\"; PATH=$prefix/bin:$PATH\n"
        "export PKG_CONFIG_PATH=$prefix/lib/pkgconfig SOLDER_CACHE=$2/cache\n"
        "unset MAKEFLAGS MFLAGS MAKELEVEL DESTDIR\n";
    return SOLDER_WITH((Setup){.program = "bash"}, "-euo", "pipefail", "-c",
                       TEXT("%s%s", START, script), "bash", FOLDERS[installation],
                       scratch_path(""));
}

#endif

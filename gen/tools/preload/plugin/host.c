#include "gen/tools/preload/plugin/host.h"

bool solder_stand_down(SharedState *shared, const char *reason)
{
    if (!atomic_exchange(&shared->stood_down, true))
        fprintf(stderr, "solder: warning: %s; the program runs without Solder\n", reason);
    return false;
}

static bool refuse(SharedState *shared, const char *reason)
{
    if (!atomic_exchange(&shared->stood_down, true))
        print_fault(shared, "%s; the program runs without Solder", reason);
    return false;
}

bool solder_accept_ggml(SharedState *shared, const solder_dialect *dialect, GgmlAbi *abi)
{
    solder_error why;
    const bool probed = solder_abi_probe(abi, &why) == SOLDER_OK;
    if (abi->release == 0)
        solder_fail(&why, SOLDER_MISMATCH,
                    "ggml gives its version as \"%.32s\", so what its ops mean is not known",
                    ggml_version());
    if (abi->release < OLDEST_GGML)
        return refuse(shared, why.message);
    if (!probed)
        return solder_stand_down(shared, why.message);
    if (!abi->has_use_counts) {
        solder_fail(&why, SOLDER_MISMATCH,
                    "ggml %.32s lays out struct ggml_cgraph in a way that Solder does not know",
                    ggml_version());
        return solder_stand_down(shared, why.message);
    }
    const solder_release_standing standing =
        solder_dialect_check_release(dialect, abi->release, &why);
    if (standing == SOLDER_RELEASE_NEWER && !atomic_exchange(&shared->met_newer_ggml, true))
        fprintf(stderr, "solder: warning: %s\n", why.message);
    return standing != SOLDER_RELEASE_TOO_OLD || refuse(shared, why.message);
}

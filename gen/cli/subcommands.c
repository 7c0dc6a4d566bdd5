#include "gen/cli/cli.h"

/* In the order in which `solder --help` lists them. */
#define EACH_SUBCOMMAND(ROW) \
    ROW(GEN_SUBCOMMAND)      \
    ROW(TEST_SUBCOMMAND)     \
    ROW(PLAN_SUBCOMMAND)     \
    ROW(EXPLAIN_SUBCOMMAND)  \
    ROW(CHECK_SUBCOMMAND)    \
    ROW(SUGGEST_SUBCOMMAND)  \
    ROW(DIFF_SUBCOMMAND)     \
    ROW(OPS_SUBCOMMAND)      \
    ROW(VERIFY_SUBCOMMAND)   \
    ROW(EXEC_SUBCOMMAND)     \
    ROW(CAPTURE_SUBCOMMAND)  \
    ROW(RUN_SUBCOMMAND)      \
    ROW(FMT_SUBCOMMAND)      \
    ROW(LSP_SUBCOMMAND)

#define DECLARE(name) extern const Subcommand name;
#define ADDRESS(name) &(name),

EACH_SUBCOMMAND(DECLARE)

const Subcommand *const SUBCOMMANDS[] = {EACH_SUBCOMMAND(ADDRESS) NULL};

/* From the command line to rules, a graph and a plan, for each subcommand that needs them.
 * A function that returns false or NULL has reported why. */
#ifndef GEN_CLI_PLANNING_H
#define GEN_CLI_PLANNING_H

#include "gen/cli/cli.h"
#include "gen/tools/compile/module.h"

/* Zero it, and let the options below fill it in. */
typedef struct {
    PathList paths, folders, disabled;
    bool placed;
    Count limit;
    const solder_provider *provider; /* if set, only what it accepts is fused */

    /* Use matchers that report their misses in full, and set `generated` for any rules. */
    bool traced;

    /* Set `library` and `generated` for any rules, with the C that ships. */
    bool quoted;

    /* The rules are to be run, with these kernels of the user's, which may be NULL. */
    bool runs;
    const char *kernel_file;

    /* More to compile with the rules. With any flag or file here, the built-in rules too are
     * compiled afresh, from their installed sources. */
    CompileJob job;

    /* Set by planning_open(). The first two are NULL for the rules that the command links. */
    const Library *library;
    const Generated *generated;
    RuleModule module;
    solder_planner *planner;
} Planning;

/* clang-format off */
#define RULES_OPTIONS(into)                                                                       \
    {"rules", "PATH", "use this file, this folder or built-in; may be repeated", .list = &(into)->paths}, \
    INCLUDE_OPTION(&(into)->folders)

#define PLACED_OPTION(into) \
    {"placed", NULL, "honor the addresses that the host gave", .flag = &(into)->placed}

#define DISABLE_OPTION(into) {"disable", "RULE", "leave out this rule", .list = &(into)->disabled}

#define SELECTION_OPTIONS(into) \
    DISABLE_OPTION(into),       \
    {"limit", "N", "stop after accepting N groups, for bisecting", .count = &(into)->limit}

#define GRAPH_OPTIONS(into) RULES_OPTIONS(into), PLACED_OPTION(into), DISABLE_OPTION(into)
#define PLANNING_OPTIONS(into) RULES_OPTIONS(into), PLACED_OPTION(into), SELECTION_OPTIONS(into)
/* clang-format on */

/* Loads the rules and makes their planner. Close it whatever the result, after destroying its
 * graphs and plans. */
bool planning_open(Cli *cli, Planning *planning);
void planning_close(Planning *planning);

/* The place of a rule in the set. Any other name is wrong usage. */
size_t planning_find_rule(Cli *cli, const Planning *planning, const char *name);

/* Refuses a release that is too old for the op table, and warns once of one that is newer. */
solder_graph *planning_read_graph(Cli *cli, const Planning *planning, const char *path);

/* Refuses a graph that skips all its work, which is the mark of a faulty capture. */
bool check_computes(Cli *cli, const solder_graph *graph, const char *path);

solder_plan *read_plan(Cli *cli, const solder_graph *graph, const char *path);

/* `path` names the graph in messages. `observe` may be NULL. */
solder_plan *planning_plan(Cli *cli, const Planning *planning, const solder_graph *graph,
                           const char *path, void (*observe)(void *, const solder_event *),
                           void *observer);

/* Reports each fault of a plan as an error in the file at `path`. */
bool verify_plan(Cli *cli, const solder_plan *plan, const char *path);

#endif

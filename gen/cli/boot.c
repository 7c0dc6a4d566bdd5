/* The boot compiler is the command with `gen` alone. It makes the rules that the full one links. */
#include "gen/cli/cli.h"

extern const Subcommand GEN_SUBCOMMAND;

const Subcommand *const SUBCOMMANDS[] = {&GEN_SUBCOMMAND, NULL};

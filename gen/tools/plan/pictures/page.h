/* A plan as one HTML page, which needs no other file and runs no script. */
#ifndef GEN_TOOLS_PLAN_PICTURES_PAGE_H
#define GEN_TOOLS_PLAN_PICTURES_PAGE_H

#include "gen/generate.h"
#include "gen/tools/plan/outcomes.h"

/* `plan` is verified, and `outcomes` observed its making. `generated` is the C of its rules, and
 * `library` their source. */
const char *plan_as_page(const Library *library, const Generated *generated,
                         const Outcomes *outcomes, const solder_plan *plan);

#endif

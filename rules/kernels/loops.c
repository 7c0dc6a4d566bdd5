#include "rules/kernels/loops.h"

#include <solder/width.h>

#define SOLDER_LANES 4
#include "rules/kernels/loops_wide.h"
#undef SOLDER_LANES

#if SOLDER_X86
#define SOLDER_LANES 8
#include "rules/kernels/loops_wide.h"
#undef SOLDER_LANES

#define SOLDER_LANES 16
#include "rules/kernels/loops_wide.h"
#undef SOLDER_LANES
#endif

const Loops *loops_of_width(int lanes)
{
    return SOLDER_AT_WIDTH(all_loops, lanes);
}

const Loops *loops(void)
{
    return loops_of_width(solder_widest_lanes());
}

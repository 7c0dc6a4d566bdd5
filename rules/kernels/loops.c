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
#if SOLDER_X86
    if (lanes == 16)
        return all_loops_x16();
    if (lanes == 8)
        return all_loops_x8();
#endif
    return lanes == 4 ? all_loops_x4() : NULL;
}

const Loops *loops(void)
{
    return loops_of_width(solder_widest_lanes());
}

/* The functions with which a CPU's driver unpacks and packs one block of a quantized type. */
#include "gen/kernel/schedule/blocks.h"
#include "gen/kernel/schedule/encode.h"
#include "gen/kernel/schedule/schedule.h"

static LoopExpr declare_buffer(LoopFunction *f, const char *name)
{
    return loop_argument(f, loop_declare(f, (LoopArgument){name, .scalar = LOOP_BUFFER}), NULL,
                         NULL, NULL);
}

LoopFunction *schedule_cpu_codec(Arena *arena, const TensorType *type, bool encodes)
{
    LoopFunction *f = loop_function(arena, 0, 0);
    const LoopExpr block = declare_buffer(f, "block");
    (encodes ? encode_buffer : decode_block)(type, block, declare_buffer(f, "floats"));
    loop_finish(f);
    return f;
}

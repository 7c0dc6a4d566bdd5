/* Every kernel, and the functions that its row in the table names. */
#ifndef RULES_KERNELS_LIST_H
#define RULES_KERNELS_LIST_H

#include "rules/fusion.h"

/* These have NAME_split(), NAME_run() and NAME_temporary_bytes(). */
#define EACH_FAMILY_KERNEL(ROW) \
    ROW(route_extended)         \
    ROW(conv_silu)              \
    ROW(conv_step)              \
    ROW(delta_net)              \
    ROW(delta_net_decode)       \
    ROW(delta_net_batch)        \
    ROW(delta_net_prefill)      \
    ROW(delta_net_rms)          \
    ROW(delta_net_given_decay)  \
    ROW(scan)                   \
    ROW(scan_layer)

/* The first kernel is computed by the second, whose arguments start as its own do and are otherwise
 * zero. They have two names since a host's own kernel for one need not do for the other. */
#define EACH_ALIAS(ROW)        \
    ROW(route, route_extended) \
    ROW(conv_step_reshaped, conv_step)

/* These need no temporary. */
#define EACH_PLAIN_KERNEL(ROW) \
    ROW(encode)                \
    ROW(add_and_sum_squares)   \
    ROW(finish_rms_norm)       \
    ROW(delta_net_gates)

#define DECLARE_PLAIN(name)                                       \
    size_t name##_split(const solder_call *call, size_t workers); \
    int name##_run(const solder_call *call, size_t block, size_t blocks);
#define DECLARE_FAMILY(name) \
    DECLARE_PLAIN(name)      \
    size_t name##_temporary_bytes(const solder_call *call, size_t blocks);

EACH_FAMILY_KERNEL(DECLARE_FAMILY)
EACH_PLAIN_KERNEL(DECLARE_PLAIN)

/* Defines a kernel that its family does the work of. describe_NAME() turns the kernel's arguments
 * into the family's `Work`, which may point at them. */
#define DEFINE_KERNEL(name, Work, family)                                 \
    size_t name##_split(const solder_call *call, size_t workers)          \
    {                                                                     \
        const fusion_##name##_windows args = fusion_##name##_data(call);  \
        const Work work = describe_##name(&args);                         \
        return family##_blocks(&work, workers);                           \
    }                                                                     \
    size_t name##_temporary_bytes(const solder_call *call, size_t blocks) \
    {                                                                     \
        (void)blocks;                                                     \
        const fusion_##name##_windows args = fusion_##name##_data(call);  \
        const Work work = describe_##name(&args);                         \
        return family##_room(&work);                                      \
    }                                                                     \
    int name##_run(const solder_call *call, size_t block, size_t blocks)  \
    {                                                                     \
        const fusion_##name##_windows args = fusion_##name##_data(call);  \
        const Work work = describe_##name(&args);                         \
        return family##_compute(&work, call->temporary, block, blocks);   \
    }

#endif

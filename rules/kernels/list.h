/* Every hand-written kernel, on the CPU and in cuda/. */
#ifndef RULES_KERNELS_LIST_H
#define RULES_KERNELS_LIST_H

#define EACH_KERNEL(ROW)       \
    ROW(attend)                \
    ROW(conv_silu)             \
    ROW(conv_step)             \
    ROW(delta_net)             \
    ROW(delta_net_decode)      \
    ROW(delta_net_batch)       \
    ROW(delta_net_gates)       \
    ROW(delta_net_prefill)     \
    ROW(delta_net_rms)         \
    ROW(delta_net_given_decay) \
    ROW(scan)                  \
    ROW(scan_layer)            \
    ROW(route_extended)        \
    ROW(add_and_sum_squares)   \
    ROW(finish_rms_norm)       \
    ROW(encode)

/* The first kernel is computed by the second, whose arguments start as its own do and are otherwise
 * zero. They have two names since a host's own kernel for one need not do for the other. */
#define EACH_ALIAS(ROW)        \
    ROW(route, route_extended) \
    ROW(conv_step_reshaped, conv_step)

#endif

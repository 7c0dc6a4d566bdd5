/* What a compiled host has built in: constants, and where fields lie on a 64-bit machine. A release
 * may add to either, but the suite does not compile if one of these has moved. */
#include <solder/ggml.h>
#include <solder/json.h>
#include <solder/memory.h>
#include <solder/sched.h>
#include <solder/verify.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name " has changed")
#define SIZE(type, bytes) \
    _Static_assert(sizeof(void *) != 8 || sizeof(type) == (bytes), #type " has grown")
#define FIELD(type, field, offset) \
    _Static_assert(sizeof(void *) != 8 || offsetof(type, field) == (offset), #field " has moved")

FIELD(solder_error, status, 0);
FIELD(solder_error, message, 4);

FIELD(solder_allocator, size, 0);
FIELD(solder_allocator, resize, 8);
FIELD(solder_allocator, context, 16);

VALUE(SOLDER_OK, 0);
VALUE(SOLDER_INVALID, 1);
VALUE(SOLDER_TOO_LARGE, 2);
VALUE(SOLDER_NO_MEMORY, 3);
VALUE(SOLDER_MISMATCH, 4);
VALUE(SOLDER_FAILED, 5);
VALUE(SOLDER_CANCELLED, 6);

FIELD(solder_tensor_info, size, 0);
FIELD(solder_tensor_info, op, 8);
FIELD(solder_tensor_info, type, 10);
FIELD(solder_tensor_info, flags, 12);
FIELD(solder_tensor_info, rank, 16);
FIELD(solder_tensor_info, ne, 24);
FIELD(solder_tensor_info, nb, 32);
FIELD(solder_tensor_info, src, 40);
FIELD(solder_tensor_info, src_count, 48);
FIELD(solder_tensor_info, params, 56);
FIELD(solder_tensor_info, param_count, 64);
FIELD(solder_tensor_info, base, 72);
FIELD(solder_tensor_info, buffer, 76);
FIELD(solder_tensor_info, offset, 80);
FIELD(solder_tensor_info, address, 88);
FIELD(solder_tensor_info, padded_bytes, 96);
FIELD(solder_tensor_info, name, 104);
FIELD(solder_tensor_info, op_name, 112);
FIELD(solder_tensor_info, host, 120);
FIELD(solder_tensor_info, type_name, 128);
FIELD(solder_tensor_info, block_elements, 136);
FIELD(solder_tensor_info, block_bytes, 144);

SIZE(solder_release_range, 12);
FIELD(solder_release_range, since, 0);
FIELD(solder_release_range, until, 4);
FIELD(solder_release_range, tensor, 8);

VALUE(SOLDER_RELEASE_KNOWN, 0);
VALUE(SOLDER_RELEASE_NEWER, 1);
VALUE(SOLDER_RELEASE_TOO_OLD, 2);

VALUE(SOLDER_NONE, -1);
VALUE(SOLDER_OP_LEAF, 0);
VALUE(SOLDER_OP_UNKNOWN, 1);
VALUE(SOLDER_OP_FIRST, 2);
VALUE(SOLDER_TYPE_UNKNOWN, 65535);

VALUE(SOLDER_INPUT, 1);
VALUE(SOLDER_OUTPUT, 2);
VALUE(SOLDER_SKIP, 4);
VALUE(SOLDER_VIEW, 8);
VALUE(SOLDER_PLACED, 16);
VALUE(SOLDER_RESERVED, 32);

VALUE(SOLDER_KERNEL_NODE, 0);
VALUE(SOLDER_KERNEL_ENCODE, 1);
VALUE(SOLDER_KERNEL_FIRST, 2);

VALUE(SOLDER_READ, 0);
VALUE(SOLDER_WRITE, 1);

FIELD(solder_event, size, 0);
FIELD(solder_event, outcome, 8);
FIELD(solder_event, guard, 12);
FIELD(solder_event, rule, 16);
FIELD(solder_event, site, 24);
FIELD(solder_event, slot, 28);
FIELD(solder_event, node, 32);
FIELD(solder_event, witness, 36);
FIELD(solder_event, first_byte, 40);
FIELD(solder_event, end_byte, 48);
FIELD(solder_event, covers, 56);
FIELD(solder_event, cover_count, 64);
FIELD(solder_event, values, 72);
FIELD(solder_event, names, 80);
FIELD(solder_event, value_count, 88);
FIELD(solder_event, cycle, 96);
FIELD(solder_event, cycle_length, 104);

FIELD(solder_plan_options, size, 0);
FIELD(solder_plan_options, placed, 8);
FIELD(solder_plan_options, limited, 9);
FIELD(solder_plan_options, limit, 16);
FIELD(solder_plan_options, host, 24);
FIELD(solder_plan_options, observe, 32);
FIELD(solder_plan_options, observer, 40);

VALUE(SOLDER_GUARD_OUTSIDE_READER, 0);
VALUE(SOLDER_GUARD_LOST_WRITE, 1);
VALUE(SOLDER_GUARD_WIRING, 2);
VALUE(SOLDER_GUARD_COVERAGE, 3);
VALUE(SOLDER_GUARD_ORDERING, 4);
VALUE(SOLDER_GUARD_OVERLAP, 5);
VALUE(SOLDER_GUARD_DOMAIN, 6);

VALUE(SOLDER_FIRED, 0);
VALUE(SOLDER_REFUSED, 1);
VALUE(SOLDER_MISSED, 2);
VALUE(SOLDER_OVER_BUDGET, 3);

FIELD(solder_fault, size, 0);
FIELD(solder_fault, kind, 8);
FIELD(solder_fault, command, 12);
FIELD(solder_fault, binding, 16);
FIELD(solder_fault, tensor, 20);
FIELD(solder_fault, scratch, 24);
FIELD(solder_fault, other_command, 28);
FIELD(solder_fault, other_tensor, 32);
FIELD(solder_fault, first_byte, 40);
FIELD(solder_fault, end_byte, 48);
FIELD(solder_fault, message, 56);

VALUE(SOLDER_FAULT_BAD_INDEX, 0);
VALUE(SOLDER_FAULT_FORWARD_DEP, 1);
VALUE(SOLDER_FAULT_COVERAGE, 2);
VALUE(SOLDER_FAULT_UNBOUND_READ, 3);
VALUE(SOLDER_FAULT_STRAY_WRITE, 4);
VALUE(SOLDER_FAULT_EARLY_READ, 5);
VALUE(SOLDER_FAULT_LATE_READ, 6);
VALUE(SOLDER_FAULT_WRITE_ORDER, 7);
VALUE(SOLDER_FAULT_LOST_WRITE, 8);
VALUE(SOLDER_FAULT_RACE, 9);
VALUE(SOLDER_FAULT_OVERLAP, 10);
VALUE(SOLDER_FAULT_SCRATCH, 11);
VALUE(SOLDER_FAULT_ADDRESS, 12);

VALUE(SOLDER_ARENA_ALIGNMENT, 64);

FIELD(solder_window, data, 0);
FIELD(solder_window, ne, 8);
FIELD(solder_window, nb, 16);
FIELD(solder_window, rank, 24);
FIELD(solder_window, type, 28);

FIELD(solder_call, size, 0);
FIELD(solder_call, command, 8);
FIELD(solder_call, windows, 16);
FIELD(solder_call, context, 24);
FIELD(solder_call, worker, 32);
FIELD(solder_call, workers, 40);
FIELD(solder_call, temporary, 48);

FIELD(solder_cpu_kernel, name, 0);
FIELD(solder_cpu_kernel, split, 8);
FIELD(solder_cpu_kernel, run, 16);
FIELD(solder_cpu_kernel, temporary_bytes, 24);

FIELD(solder_sched_options, size, 0);
FIELD(solder_sched_options, threads, 8);
FIELD(solder_sched_options, window, 16);
FIELD(solder_sched_options, early_dispatch, 24);
FIELD(solder_sched_options, trace_events, 32);
FIELD(solder_sched_options, allocator, 40);

FIELD(solder_host, size, 0);
FIELD(solder_host, kernels, 8);
FIELD(solder_host, kernel_count, 16);
FIELD(solder_host, fallback, 24);
FIELD(solder_host, locate, 32);
FIELD(solder_host, context, 40);
FIELD(solder_host, arena, 48);

FIELD(solder_task, size, 0);
FIELD(solder_task, name, 8);
FIELD(solder_task, run, 16);
FIELD(solder_task, context, 24);
FIELD(solder_task, blocks, 32);
FIELD(solder_task, after, 40);
FIELD(solder_task, after_count, 48);

VALUE(SOLDER_EARLY_AUTO, 0);
VALUE(SOLDER_EARLY_NEVER, 1);
VALUE(SOLDER_EARLY_ALWAYS, 2);

FIELD(solder_ggml_options, size, 0);
FIELD(solder_ggml_options, allocator, 8);
FIELD(solder_ggml_options, host, 16);
FIELD(solder_ggml_options, use_count, 24);
FIELD(solder_ggml_options, uid, 32);
FIELD(solder_ggml_options, reserved, 40);
FIELD(solder_ggml_options, detach, 48);
FIELD(solder_ggml_options, observe, 56);
FIELD(solder_ggml_options, limited, 64);
FIELD(solder_ggml_options, limit, 72);

FIELD(solder_ggml_keep, tensor, 0);
FIELD(solder_ggml_keep, until, 8);

/* These carry no size, so they cannot grow. */
SIZE(solder_error, 512);
SIZE(solder_window, 32);
SIZE(solder_cpu_kernel, 32);
SIZE(solder_ggml_keep, 16);

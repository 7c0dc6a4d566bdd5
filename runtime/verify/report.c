#include "runtime/verify/place.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Names are cut at 64 bytes, so every message fits. */
typedef struct {
    char text[sizeof(solder_error){0}.message];
    size_t length;
} Line;

const char *solder_fault_name(solder_fault_kind kind)
{
    static const char *const names[SOLDER_FAULT_KIND_COUNT] = {
        [SOLDER_FAULT_BAD_INDEX] = "bad-index",     [SOLDER_FAULT_FORWARD_DEP] = "forward-dep",
        [SOLDER_FAULT_COVERAGE] = "coverage",       [SOLDER_FAULT_UNBOUND_READ] = "unbound-read",
        [SOLDER_FAULT_STRAY_WRITE] = "stray-write", [SOLDER_FAULT_EARLY_READ] = "early-read",
        [SOLDER_FAULT_LATE_READ] = "late-read",     [SOLDER_FAULT_WRITE_ORDER] = "write-order",
        [SOLDER_FAULT_LOST_WRITE] = "lost-write",   [SOLDER_FAULT_RACE] = "race",
        [SOLDER_FAULT_OVERLAP] = "overlap",         [SOLDER_FAULT_SCRATCH] = "scratch",
        [SOLDER_FAULT_ADDRESS] = "address",
    };
    return (unsigned)kind < SOLDER_FAULT_KIND_COUNT ? names[kind] : "unknown";
}

solder_fault solder_fault_on_tensor(solder_fault_kind kind, int32_t command, solder_id tensor)
{
    return (solder_fault){.size = sizeof(solder_fault),
                          .kind = kind,
                          .command = command,
                          .binding = SOLDER_NONE,
                          .tensor = tensor,
                          .scratch = SOLDER_NONE,
                          .other_command = SOLDER_NONE,
                          .other_tensor = SOLDER_NONE};
}

solder_fault solder_fault_on_binding(const Verifier *v, solder_fault_kind kind, int32_t binding)
{
    const solder_binding *bound = binding_at(v, binding);
    solder_fault fault = solder_fault_on_tensor(kind, v->bindings[binding].command, bound->tensor);
    fault.binding = binding - first_binding(v, (uint32_t)fault.command);
    fault.scratch = bound->scratch;
    return with_span(fault, solder_place_span(v, binding));
}

SOLDER_PRINTF(2, 0) static void add_list(Line *line, const char *format, va_list arguments)
{
    vsnprintf(line->text + line->length, sizeof line->text - line->length, format, arguments);
    line->length += strlen(line->text + line->length);
}

SOLDER_PRINTF(2, 3) static void add(Line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_list(line, format, arguments);
    va_end(arguments);
}

static void add_place(Line *line, const Verifier *v, const solder_fault *fault)
{
    if (fault->command != SOLDER_NONE) {
        const solder_command *command = &v->plan->commands.at[fault->command];
        add(line, "command %d (%.64s)", fault->command, command->kernel_name);
        if (fault->binding != SOLDER_NONE)
            add(line, " binding %.64s",
                solder_command_binding(command, (size_t)fault->binding)->parameter->name);
    }
    if (fault->tensor != SOLDER_NONE)
        add(line, "%stensor %d", line->length > 0 ? ", " : "", fault->tensor);
    if (fault->scratch != SOLDER_NONE)
        add(line, ", scratch %d", fault->scratch);
    if (fault->first_byte < fault->end_byte)
        add(line, ", bytes [%" PRId64 ", %" PRId64 ")", fault->first_byte, fault->end_byte);
    if (line->length > 0)
        add(line, ": ");
}

void solder_report(Verifier *v, solder_fault fault, const char *format, ...)
{
    if (v->halted)
        return;
    Line line = {.length = 0};
    add_place(&line, v, &fault);
    va_list arguments;
    va_start(arguments, format);
    add_list(&line, format, arguments);
    va_end(arguments);
    solder_tame_text(line.text);

    fault.message = line.text;
    if (v->fault_count == 0)
        v->status = solder_fail(v->error, SOLDER_INVALID, "%s", line.text);
    if (v->handler)
        v->handler(v->context, &fault);
    v->halted = ++v->fault_count == SOLDER_MAX_FAULTS || !v->handler;
}

void solder_report_early_read(Verifier *v, int32_t binding, Span span, int32_t writer, bool stores)
{
    if (!blame(v, binding))
        return;
    solder_fault fault = solder_fault_on_binding(v, SOLDER_FAULT_EARLY_READ, binding);
    const bool lasting = fault.tensor != SOLDER_NONE && is_leaf_storage(v, fault.tensor);
    const char *value = lasting ? "a new value of its leaf" : "a transient value";
    fault = with_other(with_span(fault, span), writer, SOLDER_NONE);
    if (writer == SOLDER_NONE)
        solder_report(v, fault, "reads %s before it is written; no command writes it", value);
    else if (stores)
        solder_report(v, fault, "reads %s before it is written; command %d writes it", value,
                      writer);
    else
        solder_report(v, fault,
                      "reads %s before it is written; command %d computes it and does not store it",
                      value, writer);
}

bool solder_verify_has_memory(Verifier *v, bool allocated)
{
    if (!allocated) {
        v->status = solder_fail_memory(v->error);
        v->halted = true;
    }
    return allocated;
}

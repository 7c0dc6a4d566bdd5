/* The generated header: all that a host's dispatcher and kernels need. */
#include "gen/match/emit/dialect.h"
#include "gen/match/emit/extern.h"
#include "gen/match/emit/function.h"
#include "gen/match/emit/matchers.h"

#include <string.h>

/* A kernel's arguments come in two forms: the host's own tensors, and windows in memory. */
typedef enum { AS_HOST_TENSORS, AS_WINDOWS } Form;

typedef struct {
    Writer *writer;
    Arena *arena;
    const Program *program;
    const char *prefix;
    bool for_backend;
} Header;

/* The fields of one struct, and the statements that fill them. */
typedef struct {
    Form form;
    Names names;
    Writer fields, statements;
} Record;

static const char *const sort_types[] = {
    [SORT_BOOL] = "bool",        [SORT_INT] = "int64_t",  [SORT_FLOAT] = "float",
    [SORT_TYPE] = "solder_type", [SORT_OP] = "solder_op", [SORT_TENSOR] = "solder_id"};

static const char *field_name(Record *record, const char *name)
{
    return names_claim(&record->names, c_identifier(record->names.arena, name));
}

static void add_list(Header *h, Record *record, const char *type, const char *name, size_t index)
{
    const char *count = field_name(record, arena_format(h->arena, "%s_count", name));
    Writer *statements = &record->statements;
    if (record->form == AS_WINDOWS) {
        write_line(&record->fields, "%s;", c_declaration(h->arena, type, name));
        write_line(statements, "args.%s = %s_window(call, %zu);", name, h->prefix, index);
    } else {
        write_line(&record->fields, "%s[%d];", c_declaration(h->arena, type, name), MAX_CHAIN);
        write_line(statements, "for (size_t i = 0; i < %d; i++)", MAX_CHAIN);
        write_line(statements, "    args.%s[i] = (%s)solder_command_host(command, %zu, i);", name,
                   type, index);
    }
    write_line(&record->fields, "size_t %s;", count);
    write_line(statements, "solder_command_find(command, %zu, &args.%s);", index, count);
}

static void add_binding(Header *h, Record *record, const Binding *binding, size_t index)
{
    const char *name = field_name(record, binding->name);
    const char *type = record->form == AS_WINDOWS
                           ? "const solder_window *"
                           : arena_format(h->arena, "%s%s *", binding->out ? "" : "const ",
                                          h->program->table->host_type);
    if (binding->value && binding->value->kind == VALUE_LIST) {
        add_list(h, record, type, name, index);
        return;
    }
    const char *value;
    if (record->form == AS_WINDOWS) {
        value = arena_format(h->arena, "%s_window(call, %zu)", h->prefix, index);
    } else if (binding->scratch || binding->encoding) {
        type = "int32_t";
        value = arena_format(h->arena, "%s_scratch(command, %zu)", h->prefix, index);
    } else {
        value = arena_format(h->arena, "(%s)solder_command_host(command, %zu, 0)", type, index);
    }
    write_line(&record->fields, "%s;", c_declaration(h->arena, type, name));
    write_line(&record->statements, "args.%s = %s;", name, value);
}

static void add_scalar(Header *h, Record *record, const Scalar *scalar, size_t index)
{
    const Sort sort = scalar->term->sort;
    const char *name = field_name(record, scalar->name);
    if (sort == SORT_TENSOR && record->form == AS_HOST_TENSORS) {
        const char *type = h->program->table->host_type;
        write_line(&record->fields, "const %s *%s; /* its data may never be written */", type,
                   name);
        write_line(&record->statements,
                   "args.%s = (const %s *)solder_command_passed_node(command, %zu);", name, type,
                   index);
        return;
    }
    write_line(&record->fields, "%s %s;", sort_types[sort], name);
    write_line(&record->statements, "args.%s = (%s)solder_command_%s(command, %zu);", name,
               sort_types[sort], sort == SORT_FLOAT ? "float" : "int", index);
}

static void emit_record(Header *h, const Kernel *kernel, Form form)
{
    const Command *command = kernel->command;
    Record record = {form,
                     {.arena = h->arena},
                     {.arena = h->arena, .depth = 1},
                     {.arena = h->arena, .depth = 1}};
    bool needs_command = command->scalars.count > 0;
    for (size_t i = 0; i < command->bindings.count; i++) {
        const Value *value = command->bindings.at[i].value;
        needs_command |= value && value->kind == VALUE_LIST;
        add_binding(h, &record, &command->bindings.at[i], i);
    }
    for (size_t i = 0; i < command->scalars.count; i++)
        add_scalar(h, &record, &command->scalars.at[i], i);

    Writer *writer = h->writer;
    const char *stem = arena_format(h->arena, "%s_%s", h->prefix, kernel->name);
    const char *type =
        arena_format(h->arena, "%s_%s", stem, form == AS_WINDOWS ? "windows" : "tensors");
    write_gap(writer);
    write_raw(writer, arena_format(h->arena, "typedef struct {\n%s} %s;\n\n",
                                   writer_text(&record.fields), type));
    write_line(writer, "static inline %s %s_%s", type, stem,
               form == AS_WINDOWS ? "data(const solder_call *call)"
                                  : "args(const solder_command *command)");
    write_open(writer, "{");
    if (form == AS_WINDOWS && needs_command)
        write_line(writer, "const solder_command *command = call->command;");
    write_line(writer, "%s args;", type);
    write_raw(writer, writer_text(&record.statements));
    write_line(writer, "return args;");
    write_close(writer, "}");
}

static void emit_kernel(Header *h, const Kernel *kernel)
{
    if (kernel->command->bindings.count + kernel->command->scalars.count == 0)
        return; /* C has no empty struct */
    write_gap(h->writer);
    write_line(h->writer, "/* ---- %s ---- */", kernel->name);
    emit_record(h, kernel, AS_HOST_TENSORS);
    if (!h->for_backend)
        emit_record(h, kernel, AS_WINDOWS);
}

static void emit_kernel_numbers(Header *h)
{
    write_gap(h->writer);
    write_line(h->writer, "/* What solder_command_kernel() returns for a fused command. */");
    write_open(h->writer, "enum {");
    for (size_t i = 0; i <= h->program->kernels.count; i++) {
        const char *name =
            i < h->program->kernels.count
                ? kernel_constant(h->arena, h->prefix, h->program->kernels.at[i])
                : arena_format(h->arena, "%s_KERNELS_END", upper_case(h->arena, h->prefix));
        write_line(h->writer, "%s%s,", name, i == 0 ? " = SOLDER_KERNEL_FIRST" : "");
    }
    write_close(h->writer, "};");
}

static void emit_externs(Header *h)
{
    write_gap(h->writer);
    if (h->program->externs.count > 0)
        write_line(h->writer,
                   "/* The host defines these. `host` is that of its solder_plan_options. */");
    for (size_t i = 0; i < h->program->externs.count; i++)
        write_line(h->writer, "%s;",
                   extern_prototype(h->arena, h->program->table, h->program->externs.at[i]));
}

static void emit_lookup(Header *h, const char *heading, const char *command, const char *result)
{
    write_gap(h->writer);
    write_raw(h->writer,
              arena_format(h->arena,
                           "static inline %s, size_t parameter)\n"
                           "{\n"
                           "    size_t count;\n"
                           "    const size_t first = solder_command_find(%s, parameter, &count);\n"
                           "    return count ? %s;\n"
                           "}\n",
                           heading, command, result));
}

bool program_uses_scratch(const Program *program)
{
    for (size_t k = 0; k < program->kernels.count; k++) {
        const Command *command = program->kernels.at[k]->command;
        for (size_t i = 0; i < command->bindings.count; i++)
            if (command->bindings.at[i].scratch || command->bindings.at[i].encoding)
                return true;
    }
    return false;
}

static void emit_lookups(Header *h)
{
    write_gap(h->writer);
    write_raw(h->writer,
              "/* NAME_args() gives a kernel the host's own tensors, and NULL for what is absent.");
    if (h->for_backend && !program_uses_scratch(h->program)) {
        write_raw(h->writer, " */\n");
        return;
    }
    write_raw(h->writer, " Scratch and\n * second encodings have none, so it gives their "
                         "numbers, or SOLDER_NONE.");
    write_raw(h->writer,
              h->for_backend ? " */\n" : "\n * NAME_data() gives a CPU kernel its windows. */\n");
    if (!h->for_backend)
        emit_lookup(h,
                    arena_format(h->arena, "const solder_window *%s_window(const solder_call *call",
                                 h->prefix),
                    "call->command", "&call->windows[first] : NULL");
    emit_lookup(
        h, arena_format(h->arena, "int32_t %s_scratch(const solder_command *command", h->prefix),
        "command", "solder_binding_scratch(solder_command_binding(command, first)) : SOLDER_NONE");
}

void emit_header(Writer *writer, const Program *program, const FileOptions *options)
{
    const char *prefix = options->prefix;
    Header h = {writer, writer->arena, program, prefix, options->for_backend};
    const char *guard = upper_case(h.arena, prefix);
    const char *host_type = program->table->host_type;
    write_line(writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(writer, "#ifndef %s_SOLDER_RULES_H", guard);
    write_line(writer, "#define %s_SOLDER_RULES_H", guard);
    write_raw(writer, h.for_backend
                          ? arena_format(h.arena, "\n#include \"%s_runtime.h\"\n", prefix)
                          : "\n#include <solder/kernel.h>\n#include <solder/planner.h>\n");
    write_raw(writer, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    if (strncmp(host_type, "struct ", strlen("struct ")) == 0)
        write_raw(writer, arena_format(h.arena, "%s;\n\n", host_type));
    write_line(writer, "extern const solder_rules %s_rules;", prefix);
    if (!h.for_backend)
        write_line(writer, "extern const solder_cpu_kernel %s_cpu_kernels[]; /* in %s_kernels.c */",
                   prefix, prefix);
    write_gap(writer);
    emit_dialect_enums(writer, program->table, prefix);
    emit_kernel_numbers(&h);
    emit_externs(&h);
    emit_lookups(&h);
    for (size_t i = 0; i < program->kernels.count; i++)
        emit_kernel(&h, program->kernels.at[i]);
    write_gap(writer);
    write_raw(writer, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

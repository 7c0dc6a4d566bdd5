/* Checks the form of a plan. Whether its ids and indices make sense is for the verifier to say. */
#include "runtime/graph/plan.h"
#include "runtime/json/document.h"

#include <solder/json.h>
#include <stdlib.h>

enum {
    MAX_ENTRIES = 4 * SOLDER_MAX_TENSORS,
    SPARE_SCRATCH = 1 << 12, /* how many numbers a plan that lists no scratch may leave unused */
    NOT_BOUND_YET = -2       /* as PlanScratch.encodes, which the first binding decides */
};

typedef struct {
    Document document;
    Reader *reader;
    solder_plan *plan;
} PlanFile;

#define APPEND(file, vector, ...)                                     \
    (PUSH(&(file)->plan->pool, &(file)->plan->vector, __VA_ARGS__) || \
     solder_json_fail_memory((file)->reader))

static bool keep_word(PlanFile *file, const json_t *value, const char *key, const char **word)
{
    if (!solder_json_word(file->reader, value, key, word))
        return false;
    *word = solder_pool_text(&file->plan->pool, *word);
    return *word || solder_json_fail_memory(file->reader);
}

static bool read_group(void *context, const json_t *object)
{
    PlanFile *file = context;
    const json_t *rule = solder_json_optional(object, "rule");
    const json_t *covers = json_object_get(object, "covers");
    PlanGroup group = {.covers = {file->plan->covers.count, (uint32_t)json_array_size(covers)}};
    if ((rule && !keep_word(file, rule, "rule", &group.rule)) ||
        !solder_json_expect(file->reader, covers, "covers", JSON_ARRAY))
        return false;
    for (size_t i = 0; i < group.covers.count; i++) {
        solder_id node;
        if (!solder_json_index(file->reader, json_array_get(covers, i), "covers", INT32_MIN,
                               &node) ||
            !APPEND(file, covers, node))
            return false;
    }
    return APPEND(file, groups, group);
}

/* ---- Scratch and the arena ---- */

static PlanScratch unknown_scratch(void)
{
    return (PlanScratch){
        .type = SOLDER_TYPE_UNKNOWN, .encodes = NOT_BOUND_YET, .offset = NO_OFFSET};
}

static bool read_size(Reader *reader, const json_t *object, const char *key, int64_t *size)
{
    return solder_json_integer(reader, json_object_get(object, key), key, 0, SOLDER_MAX_BYTES,
                               size);
}

static bool read_scratch(void *context, const json_t *object)
{
    PlanFile *file = context;
    Reader *reader = file->reader;
    PlanScratch scratch = unknown_scratch();
    if (solder_json_optional(object, "type") &&
        (!solder_json_type(reader, object, file->plan->graph->dialect, &scratch.type) ||
         !solder_json_sizes(reader, object, "ne", SOLDER_MAX_RANK, scratch.ne) ||
         !solder_json_sizes(reader, object, "nb", SOLDER_MAX_RANK, scratch.nb)))
        return false;
    if (solder_json_optional(object, "offset") &&
        !read_size(reader, object, "offset", &scratch.offset))
        return false;
    return read_size(reader, object, "bytes", &scratch.bytes) && APPEND(file, scratch, scratch);
}

static bool read_offset(void *context, const json_t *object)
{
    PlanFile *file = context;
    const int64_t last = (int64_t)file->plan->graph->tensors.count - 1;
    int64_t tensor;
    if (!solder_json_integer(file->reader, json_object_get(object, "tensor"), "tensor", 0, last,
                             &tensor))
        return false;
    if (file->plan->arena_offsets[tensor] != NO_OFFSET)
        return solder_json_fail(file->reader, SOLDER_INVALID, "tensor %d has an offset already",
                                (int)tensor);
    return read_size(file->reader, object, "offset", &file->plan->arena_offsets[tensor]);
}

static bool read_arena(PlanFile *file, const LongList *offsets)
{
    solder_plan *plan = file->plan;
    const size_t count = plan->graph->tensors.count;
    if (!offsets->start)
        return true;
    if (!read_size(file->reader, file->document.header, "arena_bytes", &plan->arena_bytes))
        return false;
    plan->arena_offsets = solder_pool_alloc(&plan->pool, count, sizeof *plan->arena_offsets);
    if (!plan->arena_offsets)
        return solder_json_fail_memory(file->reader);
    for (size_t i = 0; i < count; i++)
        plan->arena_offsets[i] = NO_OFFSET;
    return solder_json_each(&file->document, offsets, read_offset, file);
}

/* A plan need not list its scratch: binding a number declares it. */
static bool declare_scratch(PlanFile *file, int32_t number, solder_id encodes)
{
    solder_plan *plan = file->plan;
    if ((uint32_t)number >= plan->scratch.count &&
        (uint32_t)number >= plan->bindings.count + SPARE_SCRATCH)
        return solder_json_fail(file->reader, SOLDER_TOO_LARGE,
                                "scratch %d leaves more than %d numbers unused", number,
                                SPARE_SCRATCH);
    while (plan->scratch.count <= (uint32_t)number)
        if (!APPEND(file, scratch, unknown_scratch()))
            return false;
    PlanScratch *scratch = &plan->scratch.at[number];
    if (scratch->encodes != NOT_BOUND_YET && scratch->encodes != encodes)
        return solder_json_fail(file->reader, SOLDER_INVALID,
                                "scratch %d differs in \"encodes\" from its earlier binding",
                                number);
    scratch->encodes = encodes;
    return true;
}

/* ---- Commands ---- */

static bool read_target(PlanFile *file, const json_t *object, solder_binding *binding)
{
    const json_t *tensor = solder_json_optional(object, "tensor");
    const json_t *scratch = solder_json_optional(object, "scratch");
    const json_t *encodes = solder_json_optional(object, "encodes");
    solder_id encoded = SOLDER_NONE;
    if (!tensor == !scratch)
        return solder_json_fail(file->reader, SOLDER_INVALID,
                                "binding %.64s needs exactly one of \"tensor\" and \"scratch\"",
                                binding->parameter->name);
    if (tensor)
        return solder_json_index(file->reader, tensor, "tensor", INT32_MIN, &binding->tensor);
    return solder_json_index(file->reader, scratch, "scratch", 0, &binding->scratch) &&
           (!encodes || solder_json_index(file->reader, encodes, "encodes", 0, &encoded)) &&
           declare_scratch(file, binding->scratch, encoded);
}

static bool read_access(Reader *reader, const json_t *object, solder_access *access)
{
    const char *word;
    if (!solder_json_word(reader, json_object_get(object, "access"), "access", &word))
        return false;
    *access = strcmp(word, "write") == 0 ? SOLDER_WRITE : SOLDER_READ;
    return *access == SOLDER_WRITE || strcmp(word, "read") == 0 ||
           solder_json_fail(reader, SOLDER_INVALID, "\"access\" is \"%.64s\", not read or write",
                            word);
}

static bool read_names(PlanFile *file, const json_t *object, const char *key,
                       const char *const **result)
{
    const json_t *list = solder_json_optional(object, key);
    if (!list)
        return true;
    if (!solder_json_expect(file->reader, list, key, JSON_ARRAY))
        return false;
    const char **names =
        solder_pool_zeroed(&file->plan->pool, json_array_size(list) + 1, sizeof *names);
    if (!names)
        return solder_json_fail_memory(file->reader);
    *result = names;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!keep_word(file, json_array_get(list, i), key, &names[i]))
            return false;
    return true;
}

/* Neighbours of one name are the elements of one parameter. */
static uint32_t parameter_index(const solder_plan *plan, const solder_command *command,
                                const char *name)
{
    if (command->bindings.count == 0)
        return 0;
    const solder_parameter *previous = plan->bindings.at[plan->bindings.count - 1].parameter;
    return previous->index + (strcmp(previous->name, name) != 0);
}

static bool read_binding(PlanFile *file, const json_t *object, const solder_command *command)
{
    solder_parameter parameter = {0};
    if (!solder_json_expect(file->reader, object, "bindings", JSON_OBJECT) ||
        !keep_word(file, json_object_get(object, "name"), "name", &parameter.name) ||
        !read_access(file->reader, object, &parameter.access) ||
        !read_names(file, object, "reuses", &parameter.reuses) ||
        !read_names(file, object, "overlaps", &parameter.overlaps))
        return false;
    parameter.index = parameter_index(file->plan, command, parameter.name);
    solder_binding binding = {solder_pool_copy(&file->plan->pool, &parameter, sizeof parameter),
                              SOLDER_NONE, SOLDER_NONE};
    if (!binding.parameter)
        return solder_json_fail_memory(file->reader);
    return read_target(file, object, &binding) && APPEND(file, bindings, binding);
}

static bool read_bindings(PlanFile *file, const json_t *object, solder_command *command)
{
    const json_t *list = json_object_get(object, "bindings");
    Range *range = &command->bindings;
    if (!solder_json_expect(file->reader, list, "bindings", JSON_ARRAY))
        return false;
    for (range->first = file->plan->bindings.count; range->count < json_array_size(list);
         range->count++)
        if (!read_binding(file, json_array_get(list, range->count), command))
            return false;
    return true;
}

static bool read_deps(PlanFile *file, const json_t *object, Range *deps)
{
    const json_t *list = json_object_get(object, "deps");
    if (!solder_json_expect(file->reader, list, "deps", JSON_ARRAY))
        return false;
    *deps = (Range){file->plan->deps.count, (uint32_t)json_array_size(list)};
    for (size_t i = 0; i < deps->count; i++) {
        int32_t dep;
        if (!solder_json_index(file->reader, json_array_get(list, i), "deps", INT32_MIN, &dep) ||
            !APPEND(file, deps, (uint32_t)dep))
            return false;
    }
    return true;
}

/* A string is an op's name, or one of the reals that JSON cannot spell. */
static bool decode_scalar(const solder_dialect *dialect, const json_t *value, solder_passed *scalar)
{
    const char *word = json_string_value(value);
    if (json_is_integer(value)) {
        *scalar =
            (solder_passed){.kind = SOLDER_PASSED_INT, .value.integer = json_integer_value(value)};
    } else if (json_is_real(value)) {
        *scalar =
            (solder_passed){.kind = SOLDER_PASSED_FLOAT, .value.real = json_real_value(value)};
    } else if (word && (strcmp(word, "inf") == 0 || strcmp(word, "-inf") == 0 ||
                        strcmp(word, "nan") == 0)) {
        *scalar = (solder_passed){.kind = SOLDER_PASSED_FLOAT, .value.real = strtod(word, NULL)};
    } else if (word) {
        *scalar = (solder_passed){.kind = SOLDER_PASSED_OP,
                                  .value.integer = solder_dialect_find_op(dialect, word)};
    } else {
        return false;
    }
    return true;
}

/* Another planner may use this key in its own way, so what is not ours is passed over. */
static bool read_scalars(PlanFile *file, const json_t *object, Range *scalars)
{
    json_t *members = json_object_get(object, "scalars");
    scalars->first = file->plan->scalars.count;
    for (void *member = json_object_iter(members); member;
         member = json_object_iter_next(members, member)) {
        solder_passed scalar;
        if (!decode_scalar(file->plan->graph->dialect, json_object_iter_value(member), &scalar))
            continue;
        scalar.name = solder_pool_text(&file->plan->pool, json_object_iter_key(member));
        if (!scalar.name)
            return solder_json_fail_memory(file->reader);
        if (!APPEND(file, scalars, scalar))
            return false;
        scalars->count++;
    }
    return true;
}

static uint32_t kernel_number(const solder_plan *plan, const solder_command *command)
{
    if (command->bindings.count == 2 && strcmp(command->kernel_name, "encode") == 0 &&
        plan->bindings.at[command->bindings.first + 1].scratch != SOLDER_NONE)
        return SOLDER_KERNEL_ENCODE;
    const bool unfused =
        command->group < plan->groups.count && !plan->groups.at[command->group].rule;
    return unfused ? SOLDER_KERNEL_NODE : SOLDER_KERNEL_FIRST;
}

static bool read_command(void *context, const json_t *object)
{
    PlanFile *file = context;
    solder_command command = {.plan = file->plan};
    int32_t group;
    if (!keep_word(file, json_object_get(object, "kernel"), "kernel", &command.kernel_name))
        return false;
    file->reader->name = command.kernel_name;
    if (!solder_json_index(file->reader, json_object_get(object, "group"), "group", INT32_MIN,
                           &group) ||
        !read_deps(file, object, &command.deps) || !read_bindings(file, object, &command) ||
        !read_scalars(file, object, &command.scalars) ||
        !solder_json_flag(file->reader, object, "early", &command.early))
        return false;
    command.group = (uint32_t)group;
    command.kernel = kernel_number(file->plan, &command);
    return APPEND(file, commands, command);
}

/* ---- The whole file ---- */

enum { GROUPS, COMMANDS, SCRATCH, OFFSETS, LIST_COUNT };

static bool read_lists(PlanFile *file, const solder_graph *graph, const LongList *lists)
{
    Document *document = &file->document;
    bool placed;
    if (!solder_json_flag(file->reader, document->header, "placed", &placed))
        return false;
    file->plan = solder_plan_create(graph, placed);
    if (!file->plan)
        return solder_json_fail_memory(file->reader);
    if (!solder_json_each(document, &lists[GROUPS], read_group, file) ||
        !solder_json_each(document, &lists[SCRATCH], read_scratch, file) ||
        !solder_json_each(document, &lists[COMMANDS], read_command, file))
        return false;
    for (uint32_t i = 0; i < file->plan->scratch.count; i++)
        if (file->plan->scratch.at[i].encodes == NOT_BOUND_YET)
            file->plan->scratch.at[i].encodes = SOLDER_NONE;
    return read_arena(file, &lists[OFFSETS]);
}

solder_status solder_json_parse_plan(const char *text, size_t length, const solder_graph *graph,
                                     solder_plan **plan, solder_error *error)
{
    PlanFile file = {.document.reader.error = error, .reader = &file.document.reader};
    LongList lists[LIST_COUNT] = {
        [GROUPS] = {"groups", "group", MAX_ENTRIES, .optional = false},
        [COMMANDS] = {"commands", "command", MAX_ENTRIES, .optional = false},
        [SCRATCH] = {"scratch_sizes", "scratch", MAX_ENTRIES, .optional = true},
        [OFFSETS] = {"arena_offsets", "arena offset", MAX_ENTRIES, .optional = true},
    };
    const bool read =
        solder_json_open(&file.document, text, length, "solder-plan", lists, LIST_COUNT) &&
        read_lists(&file, graph, lists);
    if (!read)
        solder_plan_destroy(file.plan);
    *plan = read ? file.plan : NULL;
    return solder_json_close(&file.document);
}

solder_status solder_json_read_plan(FILE *file, const solder_graph *graph, solder_plan **plan,
                                    solder_error *error)
{
    Pool pool = solder_pool(&graph->pool.allocator);
    Text text = {0};
    *plan = NULL;
    solder_status status = solder_json_load(file, &pool, &text, error);
    if (status == SOLDER_OK)
        status = solder_json_parse_plan(text.at, text.count, graph, plan, error);
    solder_pool_release(&pool);
    return status;
}

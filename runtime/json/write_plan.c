#include "runtime/base/error.h"
#include "runtime/graph/plan.h"
#include "runtime/json/writer.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <solder/json.h>

static void put_groups(FILE *file, const solder_plan *plan)
{
    fputs(",\n\"groups\":[", file);
    for (uint32_t g = 0; g < plan->groups.count; g++) {
        const PlanGroup *group = &plan->groups.at[g];
        fprintf(file, "%s{\"rule\":", solder_json_new_line(g));
        if (group->rule)
            solder_json_put_string(file, group->rule);
        else
            fputs("null", file);
        fputs(",\"covers\":[", file);
        for (uint32_t i = 0; i < group->covers.count; i++)
            fprintf(file, "%s%d", solder_json_comma(i), plan->covers.at[group->covers.first + i]);
        fputs("]}", file);
    }
    fputs("\n]", file);
}

static void put_names(FILE *file, const char *key, const char *const *names)
{
    if (!names || !names[0])
        return;
    fprintf(file, ",\"%s\":[", key);
    for (size_t i = 0; names[i]; i++) {
        fputs(solder_json_comma(i), file);
        solder_json_put_string(file, names[i]);
    }
    putc(']', file);
}

static void put_binding(FILE *file, const solder_plan *plan, const solder_binding *binding)
{
    const solder_parameter *parameter = binding->parameter;
    fputs("{\"name\":", file);
    solder_json_put_string(file, parameter->name);
    if (binding->scratch == SOLDER_NONE)
        fprintf(file, ",\"tensor\":%d", binding->tensor);
    else
        fprintf(file, ",\"scratch\":%d", binding->scratch);
    if ((uint32_t)binding->scratch < plan->scratch.count &&
        plan->scratch.at[binding->scratch].encodes != SOLDER_NONE)
        fprintf(file, ",\"encodes\":%d", plan->scratch.at[binding->scratch].encodes);
    fprintf(file, ",\"access\":\"%s\"", parameter->access == SOLDER_WRITE ? "write" : "read");
    put_names(file, "reuses", parameter->reuses);
    put_names(file, "overlaps", parameter->overlaps);
    putc('}', file);
}

/* Not printf(), whose decimal point depends on the host's locale. False if memory runs out. */
static bool put_real(FILE *file, double real)
{
    if (!isfinite(real)) {
        fputs(isnan(real) ? "\"nan\"" : real < 0 ? "\"-inf\"" : "\"inf\"", file);
        return true;
    }
    char digits[32];
    json_t *number = json_real(real);
    const size_t length = json_dumpb(number, digits, sizeof digits, JSON_ENCODE_ANY);
    json_decref(number);
    fwrite(digits, 1, length, file);
    return length > 0;
}

static bool put_scalars(FILE *file, const solder_plan *plan, Range scalars)
{
    for (uint32_t i = 0; i < scalars.count; i++) {
        const solder_passed *scalar = &plan->scalars.at[scalars.first + i];
        fputs(i == 0 ? ",\"scalars\":{" : ",", file);
        solder_json_put_string(file, scalar->name);
        putc(':', file);
        if (scalar->kind == SOLDER_PASSED_INT)
            fprintf(file, "%" PRId64, scalar->value.integer);
        else if (scalar->kind == SOLDER_PASSED_OP)
            solder_json_put_string(file, solder_dialect_op_name(plan->graph->dialect,
                                                                (solder_op)scalar->value.integer));
        else if (!put_real(file, scalar->value.real))
            return false;
    }
    if (scalars.count > 0)
        putc('}', file);
    return true;
}

static bool put_commands(FILE *file, const solder_plan *plan)
{
    fputs(",\n\"commands\":[", file);
    for (uint32_t c = 0; c < plan->commands.count; c++) {
        const solder_command *command = &plan->commands.at[c];
        fprintf(file, "%s{\"group\":%d,\"kernel\":", solder_json_new_line(c),
                (int32_t)command->group);
        solder_json_put_string(file, command->kernel_name);
        fputs(",\"deps\":[", file);
        for (uint32_t i = 0; i < command->deps.count; i++)
            fprintf(file, "%s%d", solder_json_comma(i),
                    (int32_t)plan->deps.at[command->deps.first + i]);
        fputs(command->early ? "],\"early\":true" : "]", file);
        fputs(",\"bindings\":[", file);
        for (uint32_t i = 0; i < command->bindings.count; i++) {
            fputs(solder_json_comma(i), file);
            put_binding(file, plan, &plan->bindings.at[command->bindings.first + i]);
        }
        putc(']', file);
        if (!put_scalars(file, plan, command->scalars))
            return false;
        putc('}', file);
    }
    fputs("\n]", file);
    return true;
}

static void put_scratch(FILE *file, const solder_plan *plan)
{
    fputs(",\n\"scratch_sizes\":[", file);
    for (uint32_t i = 0; i < plan->scratch.count; i++) {
        const PlanScratch *scratch = &plan->scratch.at[i];
        fprintf(file, "%s{\"bytes\":%" PRId64, solder_json_new_line(i), scratch->bytes);
        if (scratch->type != SOLDER_TYPE_UNKNOWN) {
            fputs(",\"type\":", file);
            solder_json_put_string(file,
                                   solder_dialect_type_name(plan->graph->dialect, scratch->type));
            solder_json_put_sizes(file, "ne", scratch->ne, SOLDER_MAX_RANK);
            solder_json_put_sizes(file, "nb", scratch->nb, SOLDER_MAX_RANK);
        }
        if (scratch->offset != NO_OFFSET)
            fprintf(file, ",\"offset\":%" PRId64, scratch->offset);
        putc('}', file);
    }
    fputs("\n]", file);
}

static void put_arena(FILE *file, const solder_plan *plan)
{
    size_t written = 0;
    fprintf(file, ",\n\"arena_bytes\":%" PRId64 ",\"arena_offsets\":[", plan->arena_bytes);
    for (uint32_t id = 0; id < plan->graph->tensors.count; id++)
        if (plan->arena_offsets[id] != NO_OFFSET)
            fprintf(file, "%s{\"tensor\":%u,\"offset\":%" PRId64 "}",
                    solder_json_new_line(written++), id, plan->arena_offsets[id]);
    fputs("\n]", file);
}

solder_status solder_json_write_plan(FILE *file, const solder_plan *plan, solder_error *error)
{
    fputs("{\"format\":\"solder-plan\",\"version\":1,\"graph\":", file);
    solder_json_put_string(file, plan->graph->name);
    fprintf(file, ",\"placed\":%s", plan->placed ? "true" : "false");
    put_groups(file, plan);
    if (!put_commands(file, plan))
        return solder_fail_memory(error);
    if (plan->scratch.count > 0)
        put_scratch(file, plan);
    if (plan->arena_offsets)
        put_arena(file, plan);
    return solder_json_finish(file, error);
}

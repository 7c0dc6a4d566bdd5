#include "gen/tools/diff/diff.h"

#include "gen/tools/plan/phrases.h"
#include "grammar/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *label;   /* its rule, or "unfused OP" */
    const char *kernels; /* NULL for an unfused node */
    const char *calls;   /* the kernels with all their arguments */
    bool seen;
} Group;

typedef struct {
    const solder_plan *plan;
    Group *groups;
    size_t *group_of; /* by node: one more than the index of its group, or 0 */
} Side;

/* One text, where it first came up, and how often it did on each side. */
typedef struct {
    const char *text;
    solder_id first;
    size_t counts[2];
} Tally;
typedef LIST(Tally) TallyList;

typedef LIST(solder_id) NodeList;

static void tally(Arena *arena, TallyList *tallies, const char *text, solder_id node, size_t side)
{
    size_t i = 0;
    while (i < tallies->count && strcmp(tallies->at[i].text, text) != 0)
        i++;
    if (i == tallies->count)
        APPEND(arena, tallies, (Tally){text, .first = node});
    tallies->at[i].counts[side]++;
}

static const char *spell_call(Arena *arena, const solder_command *command)
{
    const char *call = solder_command_kernel_name(command);
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_binding *binding = solder_command_binding(command, i);
        call = arena_format(arena, "%s %s:%d:%d", call, solder_binding_name(binding),
                            (int)solder_binding_access(binding), solder_binding_tensor(binding));
    }
    for (size_t i = 0; i < solder_command_scalar_count(command); i++)
        call = arena_format(arena, "%s %" PRId64 ":%a", call, solder_command_int(command, i),
                            solder_command_float(command, i));
    return call;
}

static Side index_plan(Arena *arena, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const Side side = {plan, arena_alloc(arena, solder_plan_group_count(plan), sizeof(Group)),
                       arena_alloc(arena, solder_graph_count(graph), sizeof(size_t))};
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        const size_t index = solder_command_group(command);
        Group *group = &side.groups[index];
        size_t count;
        const solder_id *covers = solder_plan_group_covers(plan, index, &count);
        for (size_t k = 0; k < count; k++)
            side.group_of[covers[k]] = index + 1;
        group->label = solder_plan_group_rule(plan, index);
        if (group->label) {
            group->kernels =
                joined(arena, group->kernels, ", ", solder_command_kernel_name(command));
            group->calls = joined(arena, group->calls, ";", spell_call(arena, command));
        } else {
            group->label = arena_format(arena, "unfused %s", tensor_op(graph, covers[0]));
        }
    }
    return side;
}

/* The groups of both plans that share nodes with each other, from one node on. */
typedef struct {
    TallyList labels[2];
    size_t counts[2];
    const Group *last[2];
} GroupCluster;

static GroupCluster untangle(Arena *arena, const Side *sides, solder_id start)
{
    GroupCluster cluster = {0};
    NodeList nodes = {0};
    APPEND(arena, &nodes, start);
    for (size_t next = 0; next < nodes.count; next++)
        for (size_t s = 0; s < 2; s++) {
            const size_t place = sides[s].group_of[nodes.at[next]];
            if (place == 0 || sides[s].groups[place - 1].seen)
                continue;
            sides[s].groups[place - 1].seen = true;
            cluster.last[s] = &sides[s].groups[place - 1];
            cluster.counts[s]++;
            tally(arena, &cluster.labels[s], cluster.last[s]->label, start, 0);
            size_t count;
            const solder_id *covers = solder_plan_group_covers(sides[s].plan, place - 1, &count);
            for (size_t k = 0; k < count; k++)
                APPEND(arena, &nodes, covers[k]);
        }
    return cluster;
}

static const char *spell_labels(Arena *arena, const TallyList *labels)
{
    const char *text = NULL;
    for (size_t i = 0; i < labels->count; i++) {
        const Tally *label = &labels->at[i];
        text = joined(arena, text, " + ",
                      label->counts[0] == 1
                          ? label->text
                          : arena_format(arena, "%zu %s", label->counts[0], label->text));
    }
    return text ? text : "nothing";
}

/* NULL if nothing changed. */
static const char *spell_change(Arena *arena, const GroupCluster *cluster)
{
    const Group *before = cluster->last[0], *after = cluster->last[1];
    if (!before && !after)
        return NULL;
    if (!before || !after || cluster->counts[0] + cluster->counts[1] > 2 ||
        (strcmp(before->label, after->label) != 0 && (before->calls || after->calls)))
        return arena_format(arena, "%s -> %s", spell_labels(arena, &cluster->labels[0]),
                            spell_labels(arena, &cluster->labels[1]));
    if (!before->calls || !after->calls || strcmp(before->calls, after->calls) == 0)
        return NULL;
    return strcmp(before->kernels, after->kernels) == 0
               ? arena_format(arena, "%s passes other arguments", after->label)
               : arena_format(arena, "%s runs %s in place of %s", after->label, after->kernels,
                              before->kernels);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const Tally *)left)->text, ((const Tally *)right)->text);
}

static void print_fires(FILE *stream, Arena *arena, const Side *sides)
{
    TallyList fires = {0};
    int width = 0;
    for (size_t s = 0; s < 2; s++)
        for (size_t i = 0; i < solder_plan_group_count(sides[s].plan); i++)
            if (sides[s].groups[i].calls)
                tally(arena, &fires, sides[s].groups[i].label, SOLDER_NONE, s);
    if (fires.count > 1)
        qsort(fires.at, fires.count, sizeof *fires.at, by_text);
    for (size_t i = 0; i < fires.count; i++)
        if (fires.at[i].counts[0] != fires.at[i].counts[1] && (int)strlen(fires.at[i].text) > width)
            width = (int)strlen(fires.at[i].text);
    for (size_t i = 0; i < fires.count; i++)
        if (fires.at[i].counts[0] != fires.at[i].counts[1])
            fprintf(stream, "  %-*s  fires %zu -> %zu\n", width, fires.at[i].text,
                    fires.at[i].counts[0], fires.at[i].counts[1]);
}

static void print_commands(FILE *stream, size_t before, size_t after)
{
    fprintf(stream, "%zu -> %zu commands (%+" PRId64 ")\n", before, after,
            (int64_t)after - (int64_t)before);
}

void print_difference(FILE *stream, Arena *arena, const char *title, const solder_plan *before,
                      const solder_plan *after, Totals *totals)
{
    const solder_graph *graph = solder_plan_graph(after);
    const Side sides[] = {index_plan(arena, before), index_plan(arena, after)};
    TallyList changes = {0};
    for (solder_id id = 0; (size_t)id < solder_graph_count(graph); id++) {
        const GroupCluster cluster = untangle(arena, sides, id);
        const char *change = spell_change(arena, &cluster);
        if (change)
            tally(arena, &changes, change, id, 0);
    }
    *totals = (Totals){totals->graphs + 1, totals->changed + (changes.count > 0),
                       totals->before + solder_plan_count(before),
                       totals->after + solder_plan_count(after)};

    print_text(stream, title);
    if (changes.count == 0) {
        fprintf(stream, ": no change, %zu command%s\n", solder_plan_count(after),
                plural(solder_plan_count(after)));
        return;
    }
    fputs(": ", stream);
    print_commands(stream, solder_plan_count(before), solder_plan_count(after));
    print_fires(stream, arena, sides);
    for (size_t i = 0; i < changes.count; i++) {
        const Tally *change = &changes.at[i];
        print_text(stream, arena_format(arena, "  %s: %s, %sat %s", times(arena, change->counts[0]),
                                        change->text, change->counts[0] > 1 ? "first " : "",
                                        tensor_phrase(arena, graph, change->first)));
        fputc('\n', stream);
    }
}

void print_total_difference(FILE *stream, const Totals *totals)
{
    fprintf(stream, "%zu of %zu plans changed: ", totals->changed, totals->graphs);
    print_commands(stream, totals->before, totals->after);
}

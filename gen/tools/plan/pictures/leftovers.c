#include "gen/tools/plan/pictures/leftovers.h"

#include "gen/tools/plan/phrases.h"
#include "gen/tools/plan/pictures/outline.h"

#include <inttypes.h>

#define TEXT(index, ...) arena_format((index)->arena, __VA_ARGS__)

enum { MOST_READERS = 8, MOST_VIEWS = 8 };

/* "f32[64, 4]", and its strides if they are not the plain ones. */
static const char *spell_layout(const PlanIndex *index, solder_id id)
{
    const solder_tensor *tensor = &index->tensors[id];
    const char *shape =
        TEXT(index, "%s%s", tensor_type(index->graph, id), shape_phrase(index->arena, tensor->ne));
    if (tensor->flags & SOLDER_CONTIGUOUS)
        return shape;
    return TEXT(index, "%s with nb = [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "]", shape,
                tensor->nb[0], tensor->nb[1], tensor->nb[2], tensor->nb[3]);
}

/* "permute of view at offset 256 of " */
static const char *spell_views(const PlanIndex *index, solder_id id)
{
    const solder_tensor *tensors = index->tensors;
    const char *views = "";
    for (int count = 0; id != tensors[id].origin; id = tensors[id].src[0]) {
        if (++count > MOST_VIEWS)
            return TEXT(index, "%smore views of ", views);
        const int64_t offset = tensors[id].offset - tensors[tensors[id].src[0]].offset;
        views = TEXT(index, "%s%s%s of ", views, tensor_op(index->graph, id),
                     offset ? TEXT(index, " at offset %" PRId64, offset) : "");
    }
    return views;
}

static const char *spell_neighbor(const PlanIndex *index, solder_id id)
{
    const char *phrase = tensor_phrase(index->arena, index->graph, id);
    if (!(index->tensors[id].flags & SOLDER_COMPUTES))
        return phrase;
    const char *rule = solder_plan_group_rule(index->plan, index->nodes[id].group);
    return TEXT(index, "%s, %s%s", phrase, rule ? "in " : "unfused", rule ? rule : "");
}

static void add_operands(const PlanIndex *index, const Op *op, Leftover *left)
{
    const solder_tensor *node = &index->tensors[left->node];
    for (size_t i = 0; i < node->src_count; i++) {
        const solder_id operand = node->src[i];
        if (operand == SOLDER_NONE || operand == left->node)
            continue;
        const solder_id origin = index->tensors[operand].origin;
        const bool joins = index->tensors[origin].flags & SOLDER_COMPUTES && node->reads >> i & 1U;
        const LeftoverRow row = {op && i < op->operands.count ? op->operands.at[i].name.text
                                                              : TEXT(index, "src%zu", i),
                                 TEXT(index, "%s, %s%s", spell_layout(index, operand),
                                      spell_views(index, operand), spell_neighbor(index, origin)),
                                 joins ? origin : SOLDER_NONE};
        APPEND(index->arena, &left->rows, row);
    }
}

static void add_attributes(const PlanIndex *index, const Op *op, Leftover *left)
{
    const char *list = NULL;
    for (size_t i = 0; op && i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        const double value = attribute_value(index->graph, left->node, attribute);
        if (!attribute->has_default || value != attribute->default_value)
            list = joined(index->arena, list, ", ",
                          TEXT(index, "%s = %s", attribute->name.text,
                               attribute_phrase(index->arena, attribute, value)));
    }
    if (list)
        APPEND(index->arena, &left->rows, (LeftoverRow){"with", list, SOLDER_NONE});
}

static void add_readers(const PlanIndex *index, Leftover *left)
{
    const NodeFlow *flow = &index->nodes[left->node];
    for (size_t i = 0; i < flow->readers.count && i < MOST_READERS; i++) {
        const Read read = flow->readers.at[i];
        const bool is_direct = index->tensors[read.tensor].origin == left->node;
        const char *way = !is_direct ? ", through its storage"
                          : read.tensor == left->node
                              ? ""
                              : TEXT(index, ", as %s, %sit", spell_layout(index, read.tensor),
                                     spell_views(index, read.tensor));
        const LeftoverRow row = {"read by",
                                 TEXT(index, "%s%s", spell_neighbor(index, read.reader), way),
                                 is_direct ? read.reader : SOLDER_NONE};
        APPEND(index->arena, &left->rows, row);
    }
    if (flow->readers.count > MOST_READERS) {
        const char *more = TEXT(index, "%zu more", flow->readers.count - MOST_READERS);
        APPEND(index->arena, &left->rows, (LeftoverRow){"read by", more, SOLDER_NONE});
    }
    if (flow->output)
        APPEND(index->arena, &left->rows, (LeftoverRow){"read by", "the host", SOLDER_NONE});
}

static Leftover describe(const PlanIndex *index, const OpTable *table, solder_id id, size_t count)
{
    const solder_op number = index->tensors[id].op;
    const Op *op = number < SOLDER_OP_FIRST ? NULL : &table->ops.at[number - SOLDER_OP_FIRST];
    Leftover left = {id, count,
                     .heading = TEXT(index, "%s, %s", tensor_phrase(index->arena, index->graph, id),
                                     spell_layout(index, id))};
    add_operands(index, op, &left);
    add_attributes(index, op, &left);
    add_readers(index, &left);
    return left;
}

LeftoverList list_leftovers(const PlanIndex *index, const OpTable *table)
{
    const size_t groups = solder_plan_group_count(index->plan);
    const Outline outline = outline_of(index);
    size_t *counts = arena_alloc(index->arena, groups, sizeof *counts);
    for (size_t i = 0; i < groups; i++)
        counts[outline.shown_as[i]]++;
    LeftoverList all = {0};
    for (size_t i = 0; i < groups; i++) {
        size_t count;
        const solder_id *covers = solder_plan_group_covers(index->plan, i, &count);
        if (counts[i] > 0 && !solder_plan_group_rule(index->plan, i))
            APPEND(index->arena, &all, describe(index, table, covers[0], counts[i]));
    }
    return all;
}

void print_leftovers(FILE *stream, const PlanIndex *index, const OpTable *table)
{
    const LeftoverList all = list_leftovers(index, table);
    for (size_t i = 0; i < all.count; i++) {
        const Leftover *left = &all.at[i];
        fprintf(stream, "%s: ", times(index->arena, left->times));
        print_text(stream, left->heading);
        for (size_t k = 0; k < left->rows.count; k++) {
            fprintf(stream, "\n    %-8s ", left->rows.at[k].label);
            print_text(stream, left->rows.at[k].text);
        }
        fputc('\n', stream);
    }
    fputs(all.count ? "\nTo start a rule from some tensors: solder suggest GRAPH --nodes N,N\n\n"
                    : "No node is left unfused.\n\n",
          stream);
}

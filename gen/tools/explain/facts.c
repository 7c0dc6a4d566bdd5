/* The values that a condition read. */
#include "gen/text/names.h"
#include "gen/tools/explain/scene.h"

#include <inttypes.h>
#include <solder/shapes.h>

const char *attribute_text(const Scene *scene, solder_id tensor, const char *name)
{
    const Op *op = table_find_op(scene->program->table, tensor_op(scene->graph, tensor));
    const Attribute *attribute = op ? op_find_attribute(op, name) : NULL;
    return attribute ? attribute_phrase(scene->arena, attribute,
                                        attribute_value(scene->graph, tensor, attribute))
                     : NULL;
}

static const char *number(const Scene *scene, const char *field, int64_t value)
{
    return SAY(scene, ".%s is %" PRId64, field, value);
}

static const char *field_fact(const Scene *scene, const Term *term, solder_id id)
{
    const solder_scene view = {.tensors = scene->graph->tensors.at, .graph = scene->graph};
    const solder_tensor *tensor = &view.tensors[id];
    const int axis = (int)term->integer;
    switch (term->kind) {
    case TERM_NE:
        return number(scene, SAY(scene, "ne[%d]", axis), tensor->ne[axis]);
    case TERM_NB:
        return number(scene, SAY(scene, "nb[%d]", axis), tensor->nb[axis]);
    case TERM_BYTES:
        return number(scene, "bytes", tensor->bytes);
    case TERM_OFFSET:
        return number(scene, "offset", solder_view_offset(view.tensors, id));
    case TERM_START:
        return SAY(scene, " starts at %" PRId64, solder_slice_start(&view, id, term->value->axis));
    case TERM_LEN:
        return SAY(scene, " is a chain of %zu", matched_length(scene, term->value));
    case TERM_TYPE:
        return SAY(scene, ".type is %s", tensor_type(scene->graph, id));
    case TERM_OP:
        return SAY(scene, ".op is %s", tensor_op(scene->graph, id));
    case TERM_ATTRIBUTE: {
        const char *value = attribute_text(scene, id, term->text);
        return SAY(scene, ".%s is %s", term->text, value ? value : "0");
    }
    default:
        return SAY(scene, " is %s", tensor_phrase(scene->arena, scene->graph, id));
    }
}

static const char *fact_of(const Scene *scene, const Term *term)
{
    const Value *value = term->value;
    const bool is_listed = term->kind == TERM_HAS && value->kind == VALUE_LIST;
    const solder_id id = matched_by(scene, is_listed ? value->uses.at[0].user : value);
    if (id == SOLDER_NONE || term->kind == TERM_HAS)
        return SAY(scene, "%s is %s", value->name, id == SOLDER_NONE ? "absent" : "there");
    return SAY(scene, "%s%s", value->name, field_fact(scene, term, id));
}

static void collect(const Scene *scene, const Term *term, Names *seen, const char **facts)
{
    const char *fact = term->value ? fact_of(scene, term) : NULL;
    if (term->kind == TERM_SINCE)
        fact = SAY(scene, "the release is %s", release_text(scene->arena, scene->graph->release));
    if (fact && names_claim(seen, fact) == fact)
        *facts = joined(scene->arena, *facts, ", ", fact);
    for (size_t i = 0; i < term->operands.count; i++)
        collect(scene, term->operands.at[i], seen, facts);
}

const char *facts_of(const Scene *scene, const Term *term)
{
    Names seen = {.arena = scene->arena};
    const char *facts = "";
    collect(scene, term, &seen, &facts);
    return facts;
}

/* One event beside its rule and its graph: what the parts of the wording share. */
#ifndef GEN_TOOLS_EXPLAIN_SCENE_H
#define GEN_TOOLS_EXPLAIN_SCENE_H

#include "gen/tools/explain/reason.h"
#include "gen/tools/plan/phrases.h"

typedef struct {
    Arena *arena;
    const solder_graph *graph;
    const Outcomes *outcomes;
    const Program *program;
    const Rule *rule;
    const Site *site; /* or NULL */
    const solder_event *event;
} Scene;

#define SAY(scene, ...) arena_format((scene)->arena, __VA_ARGS__)

/* The value that a slot of the rule's forms, such as "n" or "terms[2]", belongs to; or NULL. */
const Value *slot_value(const Rule *rule, const char *slot);

bool step_has_op(const Value *step, const solder_graph *graph, solder_id tensor);

/* The tensor that a value matched, or SOLDER_NONE. */
solder_id matched_by(const Scene *scene, const Value *value);

/* How many tensors a list or a chain matched. */
size_t matched_length(const Scene *scene, const Value *value);

/* Of the values that matched a tensor, the one that its author would look for; or NULL. */
const Value *value_of(const Scene *scene, solder_id tensor);

/* A binding of a value that matched the tensor, or NULL. */
const Binding *binding_of(const Scene *scene, solder_id tensor, bool out);

/* "n = rms_norm 'norm-0' (tensor 3)"; a tensor that the rule does not name has no "n = ". */
const char *named(const Scene *scene, solder_id tensor);

/* What the graph holds for each fact that a term reads: "w.ne[0] is 64, x.type is f16". */
const char *facts_of(const Scene *scene, const Term *term);

/* "1e-06", "neox"; NULL if the tensor's op has no such attribute. */
const char *attribute_text(const Scene *scene, solder_id tensor, const char *name);

Reason refusal_reason(const Scene *scene);
Reason domain_reason(const Scene *scene);
Reason miss_reason(const Scene *scene);

#endif

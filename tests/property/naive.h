/* A planner that follows the manual word for word, by brute force, and shares nothing with
 * Solder's.
 */
#ifndef TESTS_PROPERTY_NAIVE_H
#define TESTS_PROPERTY_NAIVE_H

#include "tests/property/rule.h"

#include <solder/planner.h>

enum { MAX_COVERS = 12, MAX_FORMS = 2048, MAX_SIGHTS = 16384, FIRES = SOLDER_GUARD_COUNT };

/* One way in which a rule matches. */
typedef struct {
    const Rule *rule;
    solder_id ids[MAX_VALUES]; /* NONE if absent */
    solder_id links[MAX_LINKS], terms[MAX_LINKS];
    int link_count;
    solder_id covers[MAX_COVERS]; /* ascending */
    int size;
    unsigned choices;
    bool commuted;
    uint64_t fingerprint;
} Form;

typedef struct {
    int count;
    bool overflowed;
    Form at[MAX_FORMS];
} Forms;

/* A form's fingerprint is the sum of these over its covers and its names. */
static inline uint64_t fingerprint_part(int rule, int value, int element, solder_id id)
{
    return id == NONE
               ? 0
               : mix(mix(mix((uint64_t)rule, (uint64_t)value), (uint64_t)element), (uint64_t)id);
}

/* Appends every form of a rule, each once. */
void naive_match(const Graph *graph, const Rule *rule, Forms *forms);

/* Negative if `a` has its turn first, and 0 for forms of one rule on the same nodes. */
int naive_rank(const Form *a, const Form *b);

/* A reader's window holds bytes that a node wrote last. */
typedef struct {
    solder_id writer, reader; /* the reader is NONE for the world */
    solder_id window;         /* NONE if the reader overwrites only some of the value */
} Sight;

/* What the guards know of a graph, and the groups that have been accepted. */
typedef struct {
    const Graph *graph;
    bool placed;
    bool crowded; /* the real planner may track it coarsely, and so refuse more */
    int sight_count;
    Sight sights[MAX_SIGHTS];
    solder_id unit[MAX_TENSORS]; /* the first node of its group, or NONE */
    bool fused_away[MAX_TENSORS];
} Selection;

/* A binding of a form, to one tensor. */
typedef struct {
    const Binding *binding;
    solder_id id;
} Bound;

typedef struct {
    Selection *selection;
    const Tensor *tensors;
    const Form *form;
    const Variant *variant;
    int count;
    Bound bound[MAX_BINDINGS + 2 * MAX_LINKS];
    bool covers[MAX_TENSORS];
} Trial;

#define FOR_EACH_BOUND(b, trial) \
    for (const Bound *(b) = (trial)->bound; (b) < (trial)->bound + (trial)->count; (b)++)

void naive_start(Selection *selection, const Graph *graph, bool placed);

/* Returns the first guard that refuses a form; or FIRES, having accepted it. */
int naive_try(Selection *selection, const Form *form);

/* Two of the guards. The first asks about the selection as it stands. */
bool naive_has_cycle(const Selection *selection, solder_id unit);
bool naive_is_in_domain(const Trial *trial);

/* NULL if none applies. */
const Variant *naive_variant(const Graph *graph, const Form *form);

#endif

#include "runtime/host/ggml/abi.h"

#include "runtime/base/error.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* ---- Private layouts: Solder reads no others ---- */

/* The start of struct ggml_cgraph. Nothing public tells a whole graph from a part of one that was
 * put together node by node. */
typedef struct {
    int capacity, node_count, leaf_count;
    struct ggml_tensor **nodes, **gradients, **gradient_sums, **leaves;
    const int32_t *use_counts; /* by slot of the set of visited tensors, which follows */
    size_t slots;
    const uint32_t *filled; /* a bit for each slot */
    struct ggml_tensor *const *keys;
} GraphHead;

/* All of it, in the releases that give a graph a uid. */
typedef struct {
    GraphHead head;
    int order;
    uint64_t uid;
} WholeGraph;

/* struct ggml_backend_event. */
typedef struct {
    const void *device;
    void *handle;
} Event;

uint64_t solder_abi_uid(const struct ggml_cgraph *graph)
{
    uint64_t uid;
    memcpy(&uid, (const char *)graph + offsetof(WholeGraph, uid), sizeof uid);
    return uid;
}

struct ggml_cgraph *solder_abi_slice(GgmlSlice *slice, const struct ggml_cgraph *graph,
                                     struct ggml_tensor **nodes, int count)
{
    _Static_assert(sizeof(WholeGraph) <= sizeof(GgmlSlice), "a slice holds a struct ggml_cgraph");
    WholeGraph copy;
    memcpy(&copy, graph, sizeof copy);
    copy.head.capacity = copy.head.leaf_count = 0;
    copy.head.gradients = copy.head.gradient_sums = copy.head.leaves = NULL;
    copy.head.nodes = nodes;
    copy.head.node_count = count;
    copy.uid = 0;
    return memcpy(slice, &copy, sizeof copy);
}

void *solder_abi_event_handle(const void *event, const void *device)
{
    Event copy;
    memcpy(&copy, event, sizeof copy);
    return copy.device == device ? copy.handle : NULL;
}

static GraphHead head_of(const struct ggml_cgraph *graph)
{
    GraphHead head;
    memcpy(&head, graph, sizeof head);
    return head;
}

int32_t solder_abi_use_count(const GgmlAbi *abi, const struct ggml_cgraph *graph,
                             const struct ggml_tensor *tensor)
{
    if (!abi->has_use_counts)
        return USES_UNKNOWN;
    const GraphHead head = head_of(graph);
    if (!head.use_counts || head.slots == 0)
        return USES_UNKNOWN;
    size_t slot = ((uintptr_t)tensor >> 4) % head.slots;
    for (size_t tried = 0; tried < head.slots && head.filled[slot / 32] >> slot % 32 & 1U;
         tried++) {
        if (head.keys[slot] == tensor)
            return head.use_counts[slot];
        slot = slot + 1 < head.slots ? slot + 1 : 0;
    }
    return USES_UNKNOWN;
}

/* ---- The probe: a small graph whose every field is known ---- */

enum { SAMPLE_TENSORS = 4, SAMPLE_NODES = 8, SAMPLE_BYTES = 8192 };

typedef struct {
    _Alignas(64) char memory[SAMPLE_BYTES];
    struct ggml_tensor *leaf, *view, *scaled, *sum;
    struct ggml_cgraph *graph;
} Sample;

static void build_sample(Sample *s, struct ggml_context *context)
{
    s->leaf = ggml_new_tensor_4d(context, GGML_TYPE_F32, 2, 3, 4, 5);
    s->view = ggml_view_1d(context, s->leaf, 2, 2 * sizeof(float));
    s->scaled = ggml_set_name(ggml_scale(context, s->view, 3), "scaled");
    s->sum = ggml_add(context, s->scaled, s->scaled);
    s->graph = ggml_new_graph_custom(context, SAMPLE_NODES, false);
    ggml_set_input(s->leaf);
    ggml_set_output(s->scaled); /* not the view: from 1.0 on, its base would get the flag too */
}

/* A tensor's overhead is its struct and a header of four words. */
static bool has_tensors_of_our_size(void)
{
    const size_t graph_bytes = ggml_graph_overhead_custom(SAMPLE_NODES, false);
    return ggml_tensor_overhead() - sizeof(struct ggml_tensor) <= 4 * sizeof(uint64_t) &&
           SAMPLE_TENSORS * ggml_tensor_overhead() + graph_bytes <= SAMPLE_BYTES / 2;
}

static bool has_our_fields(const Sample *s)
{
    const struct ggml_tensor *leaf = s->leaf, *view = s->view, *sum = s->sum;
    float factor;
    memcpy(&factor, s->scaled->op_params, sizeof factor);
    return leaf->type == GGML_TYPE_F32 && !leaf->buffer && leaf->ne[0] == 2 && leaf->ne[3] == 5 &&
           leaf->nb[0] == sizeof(float) && leaf->nb[3] == 24 * sizeof(float) &&
           leaf->op == GGML_OP_NONE && sum->op != GGML_OP_NONE && factor == 3 && leaf->flags != 0 &&
           sum->src[0] == s->scaled && sum->src[1] == s->scaled && view->view_src == leaf &&
           view->view_offs == 2 * sizeof(float) && view->data == ggml_get_data(view) &&
           s->scaled->name == ggml_get_name(s->scaled) && !leaf->extra;
}

static bool lies_in_sample(const Sample *s, const void *array, size_t count, size_t size)
{
    const uintptr_t offset = (uintptr_t)array - (uintptr_t)s->memory;
    return offset < SAMPLE_BYTES && count <= (SAMPLE_BYTES - offset) / size;
}

static bool has_our_use_counts(const Sample *s)
{
    const GraphHead head = head_of(s->graph);
    const GgmlAbi trusting = {.has_use_counts = true};
    return head.capacity == SAMPLE_NODES && head.nodes == ggml_graph_nodes(s->graph) &&
           lies_in_sample(s, head.use_counts, head.slots, sizeof *head.use_counts) &&
           lies_in_sample(s, head.keys, head.slots, sizeof(struct ggml_tensor *)) &&
           lies_in_sample(s, head.filled, head.slots / 32 + 1, sizeof *head.filled) &&
           solder_abi_use_count(&trusting, s->graph, s->view) == 1 &&
           solder_abi_use_count(&trusting, s->graph, s->scaled) == 2 &&
           solder_abi_use_count(&trusting, s->graph, s->sum) == 0;
}

/* A graph's list of nodes follows its struct, and only a scheduler gives it a uid. */
static bool has_our_whole_graph(const Sample *s)
{
    return (char *)ggml_graph_nodes(s->graph) - (char *)s->graph == sizeof(WholeGraph) &&
           solder_abi_uid(s->graph) == 0;
}

static bool read_sample(GgmlAbi *abi)
{
    Sample s = {0};
    struct ggml_context *context =
        ggml_init((struct ggml_init_params){.mem_size = SAMPLE_BYTES, .mem_buffer = s.memory});
    build_sample(&s, context);
    const bool known = has_our_fields(&s);
    if (known) {
        abi->input_flag = s.leaf->flags;
        abi->output_flag = s.scaled->flags;
        ggml_build_forward_expand(s.graph, s.sum);
        abi->compute_flag = s.sum->flags;
#ifndef SOLDER_WITHOUT_PRIVATE_STRUCTS
        abi->has_use_counts = has_our_use_counts(&s);
        abi->has_slices = abi->has_use_counts && has_our_whole_graph(&s);
#endif
    }
    ggml_free(context);
    return known;
}

/* Before 0.9 the last part was a build number, too large for its field. */
static uint32_t parse_release(const char *text)
{
    enum { LARGEST_PART = 1023 };
    unsigned long parts[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        char *end;
        parts[i] = strtoul(text, &end, 10);
        parts[i] = parts[i] < LARGEST_PART ? parts[i] : LARGEST_PART;
        text = end + (*end == '.');
    }
    return SOLDER_RELEASE(parts[0], parts[1], parts[2]);
}

solder_status solder_abi_probe(GgmlAbi *abi, solder_error *error)
{
    *abi = (GgmlAbi){.release = parse_release(ggml_version())};
    if (abi->release != 0 && abi->release < OLDEST_GGML)
        return solder_fail(error, SOLDER_MISMATCH,
                           "ggml %.32s is too old; Solder needs 0.9 or later", ggml_version());
    if (strcmp(ggml_type_name(GGML_TYPE_F32), "f32") != 0 || !has_tensors_of_our_size() ||
        !read_sample(abi))
        return solder_fail(error, SOLDER_MISMATCH,
                           "ggml %.32s lays out struct ggml_tensor otherwise than the ggml that "
                           "Solder was compiled against",
                           ggml_version());
    return SOLDER_OK;
}

/* ---- Numbers by name ---- */

/* ggml does not say how long its lists of names are, and reads past their end if asked to. So a
 * search stops at the name that was last in that release. What a later release has appended is
 * not found until it has a row here. */
typedef struct {
    uint32_t since;
    const char *type, *op, *unary, *glu;
} LastNames;

static const LastNames LAST_NAMES[] = {
    {SOLDER_RELEASE(1, 0, 0), "f8_e4m3", "SIGMOID_BACK", "TRUNC", "SWIGLU_CLAMP"},
    {SOLDER_RELEASE(0, 16, 0), "q2_0", "GLU", "TRUNC", "GEGLU_QUICK"},
    {SOLDER_RELEASE(0, 10, 0), "q1_0", "GLU", "TRUNC", "GEGLU_QUICK"},
    {SOLDER_RELEASE(0, 9, 8), "nvfp4", "GLU", "TRUNC", "GEGLU_QUICK"},
    {SOLDER_RELEASE(0, 9, 5), "mxfp4", "GLU", "TRUNC", "GEGLU_QUICK"},
    {0, "mxfp4", "GLU", "GELU_ERF", "GEGLU_QUICK"},
};

static const LastNames *last_names(const GgmlAbi *abi)
{
    const LastNames *row = LAST_NAMES;
    while (row->since > abi->release)
        row++;
    return row;
}

static bool is_named(const char *text, const char *name)
{
    while (*name && tolower((unsigned char)*text) == tolower((unsigned char)*name))
        text++, name++;
    return *text == *name;
}

/* Returns -1 if the list lacks the name. A retired entry may be NULL. */
static int find_number(const char *(*name_of)(int), const char *last, const char *name)
{
    for (int number = 0;; number++) {
        const char *text = name_of(number);
        if (text && is_named(text, name))
            return number;
        if (text && is_named(text, last))
            return -1;
    }
}

static const char *name_of_type(int number)
{
    return ggml_type_name((enum ggml_type)number);
}

static const char *name_of_op(int number)
{
    return ggml_op_name((enum ggml_op)number);
}

static const char *name_of_unary(int number)
{
    return ggml_unary_op_name((enum ggml_unary_op)number);
}

static const char *name_of_glu(int number)
{
    return ggml_glu_op_name((enum ggml_glu_op)number);
}

bool solder_abi_find_type(const GgmlAbi *abi, const char *name, enum ggml_type *type)
{
    const int number = find_number(name_of_type, last_names(abi)->type, name);
    if (number < 0 || ggml_blck_size((enum ggml_type)number) == 0)
        return false;
    *type = (enum ggml_type)number;
    return true;
}

bool solder_abi_set_op(const GgmlAbi *abi, const char *name, struct ggml_tensor *tensor)
{
    const LastNames *last = last_names(abi);
    const int unary = find_number(name_of_unary, last->unary, name);
    const int glu = find_number(name_of_glu, last->glu, name);
    const char *family = unary >= 0 ? "UNARY" : glu >= 0 ? "GLU" : name;
    const int op = find_number(name_of_op, last->op, family);
    if (op < 0 || is_named(name, "UNARY") || is_named(name, "GLU"))
        return false;
    tensor->op = (enum ggml_op)op;
    if (unary >= 0 || glu >= 0)
        tensor->op_params[0] = unary >= 0 ? unary : glu;
    return true;
}

#include "gen/examples/graph.h"

#include "gen/examples/extent.h"
#include "gen/examples/release.h"
#include "gen/examples/shape.h"
#include "gen/table/settings.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { FAULTY = -2, NO_ADDRESS = -1, ALIGNMENT = 64 };

typedef struct {
    Scope scope;
    TestGraph *graph;
    const GraphChanges *changes;
    LIST(int32_t) added; /* leaves */
} Builder;

/* These return a tensor's id, or FAULTY after a report. */
static int32_t build(Builder *b, const Pattern *pattern);

static TestTensor *new_tensor(const Builder *b, const Pattern *pattern)
{
    TestTensor *tensor = NEW(b->scope.diagnostics->arena, TestTensor);
    *tensor = (TestTensor){
        .span = pattern->span, .base = (int32_t)b->graph->tensors.count, .address = NO_ADDRESS};
    return tensor;
}

static int32_t add_tensor(const Builder *b, TestTensor *tensor)
{
    if (b->graph->tensors.count == MAX_TEST_TENSORS) {
        report_error(b->scope.diagnostics, tensor->span,
                     "a test has at most %d tensors; load a larger graph from a file",
                     MAX_TEST_TENSORS);
        return FAULTY;
    }
    APPEND(b->scope.diagnostics->arena, &b->graph->tensors, tensor);
    return (int32_t)b->graph->tensors.count - 1;
}

static const TensorType *find_leaf_type(const Builder *b, Name name)
{
    const OpTable *table = b->scope.table;
    const TensorType *type = table_find_type(table, name.text);
    if (type)
        return type;
    Spelling spelling = {.word = name.text};
    table_suggest_types(table, &spelling);
    report_error(b->scope.diagnostics, name.span, "the %s table has no type '%s'", table->name.text,
                 name.text);
    report_spelling(b->scope.diagnostics, &spelling);
    return NULL;
}

static const Op *find_free_view(const Builder *b, Span span)
{
    const OpTable *table = b->scope.table;
    for (size_t i = 0; i < table->ops.count; i++)
        if (table->ops.at[i].kind == OP_FREE_VIEW)
            return &table->ops.at[i];
    report_error(b->scope.diagnostics, span, "the op table has no free view");
    return NULL;
}

/* Puts a leaf that has strides of its own on a plain one, which ends where it does. */
static bool add_storage(const Builder *b, TestTensor *view)
{
    TestTensor *storage = NEW(b->scope.diagnostics->arena, TestTensor);
    const int64_t blocks = (view->offset + byte_span(view)) / view->type->block_bytes;
    *storage = (TestTensor){.span = view->span,
                            .role = view->role,
                            .type = view->type,
                            .ne = {blocks * view->type->block_elements, 1, 1, 1},
                            .base = view->base,
                            .address = NO_ADDRESS};
    pack_strides(storage, 0);
    view->role = ROLE_NODE;
    view->op = find_free_view(b, view->span);
    APPEND(b->scope.diagnostics->arena, &view->src, storage->base);
    return view->op && add_tensor(b, storage) != FAULTY;
}

static int32_t finish_leaf(const Builder *b, TestTensor *leaf, size_t number)
{
    if (b->changes && b->changes->leaf)
        b->changes->leaf(b->changes->context, number, leaf);
    const bool is_view = leaf->nb[0] != 0;
    if (!is_view)
        pack_strides(leaf, 0);
    if (!check_window(b->scope.diagnostics, b->graph, leaf) || (is_view && !add_storage(b, leaf)))
        return FAULTY;
    return add_tensor(b, leaf);
}

static int32_t build_leaf(const Builder *b, const Pattern *pattern, const char *name)
{
    const char *role = pattern->names.at[0].text;
    const Datum ne = evaluate_list(&b->scope, &pattern->values, pattern->span);
    TestTensor *leaf = new_tensor(b, pattern);
    leaf->name = name;
    leaf->role = !strcmp(role, "input")  ? ROLE_INPUT
                 : strcmp(role, "state") ? ROLE_WEIGHT
                                         : ROLE_STATE;
    leaf->type = find_leaf_type(b, pattern->names.at[1]);
    if (!ne.known || !leaf->type)
        return FAULTY;
    set_sizes(leaf, &ne);
    const int32_t id = finish_leaf(b, leaf, b->graph->leaves.count);
    APPEND(b->scope.diagnostics->arena, &b->graph->leaves, id);
    return id;
}

static int32_t find_tensor(const Builder *b, Name name)
{
    const Term *term = look_up(&b->scope, name);
    if (term && term->kind != TERM_TENSOR)
        report_error(b->scope.diagnostics, name.span, "'%s' is not a tensor of this test",
                     name.text);
    return term && term->kind == TERM_TENSOR ? (int32_t)term->index : FAULTY;
}

/* A view for `slice` and `flat`, which so far shows all of its operand. */
static TestTensor *start_window(Builder *b, const Pattern *pattern)
{
    const int32_t operand = build(b, pattern->operands.at[0]);
    if (operand == FAULTY)
        return NULL;
    TestTensor *view = new_tensor(b, pattern);
    share_window(view, b->graph->tensors.at[operand]);
    APPEND(b->scope.diagnostics->arena, &view->src, operand);
    view->op = find_free_view(b, pattern->span);
    return view->op ? view : NULL;
}

/* Part of a block is a fault of the test, which no change hides. */
static void change_slice(const Builder *b, const TestTensor *whole, int64_t *values)
{
    const size_t number = b->graph->slice_count++;
    const int64_t axis = values[0], block = axis == 0 ? whole->type->block_elements : 1;
    if (!b->changes || !b->changes->slice || axis < 0 || axis >= TEST_RANK ||
        values[1] % block != 0 || values[2] % block != 0)
        return;
    SliceWindow window = {values[1] / block, values[2] / block, whole->ne[axis] / block};
    b->changes->slice(b->changes->context, number, &window);
    values[1] = window.from * block;
    values[2] = window.count * block;
}

static int32_t build_slice(Builder *b, const Pattern *pattern)
{
    TestTensor *view = start_window(b, pattern);
    Datum values = evaluate_list(&b->scope, &pattern->values, pattern->span);
    if (!view || !values.known)
        return FAULTY;
    change_slice(b, view, values.list);
    const int64_t axis = values.list[0];
    const int64_t from = values.list[1];
    const int64_t count = values.list[2];
    const int64_t block = axis == 0 ? view->type->block_elements : 1;
    if (values.length != 3 || axis < 0 || axis >= TEST_RANK || from < 0 || count < 0 ||
        count > view->ne[axis] - from || from % block != 0) {
        report_error(b->scope.diagnostics, pattern->span,
                     "expected slice(x, axis, from, n), in whole blocks inside %s",
                     describe_shape(b->scope.diagnostics->arena, view));
        return FAULTY;
    }
    view->offset += element_count(view) ? from / block * view->nb[axis] : 0;
    view->ne[axis] = count;
    return check_window(b->scope.diagnostics, b->graph, view) ? add_tensor(b, view) : FAULTY;
}

static int32_t build_flat(Builder *b, const Pattern *pattern)
{
    TestTensor *view = start_window(b, pattern);
    if (!view)
        return FAULTY;
    if (!is_contiguous(view) || element_count(view) == 0) {
        report_error(b->scope.diagnostics, pattern->span,
                     "flat needs a contiguous operand that is not empty");
        return FAULTY;
    }
    const Datum ne = {.list = {view->ne[0] * view->ne[1], view->ne[2], view->ne[3]}, .length = 3};
    set_sizes(view, &ne);
    pack_strides(view, 0);
    return add_tensor(b, view);
}

static const Op *find_op(const Builder *b, Name name)
{
    const OpTable *table = b->scope.table;
    const Op *op = table_find_op(table, name.text);
    if (op)
        return op;
    Spelling spelling = {.word = name.text};
    table_suggest_ops(table, &spelling);
    report_error(b->scope.diagnostics, name.span, "the %s table has no op '%s'", table->name.text,
                 name.text);
    if (spelling.best)
        report_spelling(b->scope.diagnostics, &spelling);
    else
        report_note(b->scope.diagnostics, NOWHERE, "a test spells out its ops; it uses no pattern");
    return NULL;
}

static bool is_blank(const Pattern *pattern)
{
    return pattern->kind == PATTERN_NAME && !strcmp(pattern->names.at[0].text, "_");
}

/* A destination that is left out is the node itself, as in a cast. */
static bool complete_operands(const Builder *b, TestTensor *node)
{
    const Op *op = node->op;
    if (node->src.count > op->operands.count) {
        report_error(b->scope.diagnostics, node->span, "too many operands: %s takes %zu",
                     op->name.text, op->operands.count);
        return false;
    }
    for (size_t i = 0; i < op->operands.count; i++) {
        const Operand *operand = &op->operands.at[i];
        if (i == node->src.count)
            APPEND(b->scope.diagnostics->arena, &node->src, NO_TENSOR);
        if (node->src.at[i] == NO_TENSOR && operand->destination && !op->partial)
            node->src.at[i] = node->base;
        if (node->src.at[i] == NO_TENSOR && !operand->optional)
            report_error(b->scope.diagnostics, node->span, "%s lacks its operand '%s'",
                         op->name.text, operand->name.text);
        if (node->src.at[i] == FAULTY || (node->src.at[i] == NO_TENSOR && !operand->optional))
            return false;
    }
    return true;
}

static int32_t finish_node(Builder *b, TestTensor *node, const SettingList *settings, bool in_place)
{
    node->base = (int32_t)b->graph->tensors.count;
    if (!node->op || !complete_operands(b, node) ||
        !shape_node(&b->scope, b->graph, node, settings, in_place))
        return FAULTY;
    return add_tensor(b, node);
}

static int32_t add_leaf_like(Builder *b, const Pattern *call, int32_t model, NewShape shape)
{
    const int64_t *ne = b->graph->tensors.at[model]->ne;
    const Datum sizes = {.list = {ne[shape == NEW_PER_PLANE ? 2 : 0], ne[1], ne[2], ne[3]},
                         .length = shape == NEW_WHOLE ? TEST_RANK : 1 + (shape == NEW_MATRIX)};
    TestTensor *leaf = new_tensor(b, call);
    leaf->role = ROLE_WEIGHT;
    leaf->type = b->graph->tensors.at[model]->type;
    set_sizes(leaf, &sizes);
    const int32_t id = finish_leaf(b, leaf, ADDED_LEAF);
    APPEND(b->scope.diagnostics->arena, &b->added, id);
    return id;
}

static void put_in_operands(Builder *b, const Pattern *call, TestTensor *node,
                            const NewShape *shapes)
{
    for (size_t i = 1; i < MOST_ADDED_OPERANDS && node->src.count > 0 && node->src.at[0] >= 0;
         i++) {
        if (shapes[i] == NEW_NONE)
            continue;
        while (node->src.count <= i)
            APPEND(b->scope.diagnostics->arena, &node->src, NO_TENSOR);
        node->src.at[i] = add_leaf_like(b, call, node->src.at[0], shapes[i]);
    }
}

static int32_t follow_with(Builder *b, const Pattern *call, int32_t id, const Op *op,
                           NewShape operand)
{
    TestTensor *node = new_tensor(b, call);
    node->op = op;
    APPEND(b->scope.diagnostics->arena, &node->src, id);
    put_in_operands(b, call, node, (NewShape[MOST_ADDED_OPERANDS]){[1] = operand});
    return finish_node(b, node, &(SettingList){0}, false);
}

static SettingList settings_known_to(Arena *arena, const Op *op, const SettingList *settings)
{
    SettingList known = {0};
    for (size_t i = 0; i < settings->count; i++)
        if (op_find_attribute(op, settings->at[i].name.text))
            APPEND(arena, &known, settings->at[i]);
    return known;
}

static int32_t build_changed(Builder *b, const Pattern *call, TestTensor *node, StepChange change)
{
    Arena *arena = b->scope.diagnostics->arena;
    const SettingList settings =
        change.op ? settings_known_to(arena, change.op, &call->settings) : call->settings;
    node->op = change.op ? change.op : node->op;
    if (change.left_out > 0 && change.left_out <= node->src.count)
        node->src.at[change.left_out - 1] = NO_TENSOR;
    node->attributes = change.attributes;
    node->type = change.type;
    memcpy(node->ne, change.ne, sizeof node->ne);
    const bool dropped = change.dropped && node->src.count > 0;
    if (!dropped)
        put_in_operands(b, call, node, change.put_in);
    int32_t id = dropped ? node->src.at[0] : finish_node(b, node, &settings, change.in_place);
    APPEND(arena, &b->graph->steps, dropped ? NO_TENSOR : id);
    for (int i = 0; i < change.followers.count && id >= 0; i++)
        id = follow_with(b, call, id, change.followers.op, change.followers.operand);
    return id;
}

static int32_t build_node(Builder *b, const Pattern *call, bool in_place)
{
    TestTensor *node = new_tensor(b, call);
    node->op = find_op(b, call->names.at[0]);
    for (size_t i = 0; i < call->operands.count; i++) {
        const Pattern *operand = call->operands.at[i];
        const int32_t id = is_blank(operand) ? NO_TENSOR : build(b, operand);
        APPEND(b->scope.diagnostics->arena, &node->src, id);
    }
    StepChange change = {0};
    if (b->changes && b->changes->step)
        change = b->changes->step(b->changes->context, b->graph->steps.count);
    change.in_place |= in_place;
    return build_changed(b, call, node, change);
}

static int32_t build_range(Builder *b, const Pattern *call)
{
    static const char *const known[] = {"low", "high", NULL};
    Diagnostics *diagnostics = b->scope.diagnostics;
    const int32_t id = build(b, call->operands.at[0]);
    check_setting_names(diagnostics, &call->settings, known);
    Datum ends[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        const Expr *end =
            required_setting(diagnostics, &call->settings, known[i], call->names.at[0]);
        ends[i] = end ? evaluate(&b->scope, end, SORT_DOUBLE) : ends[i];
    }
    if (id == FAULTY || !ends[0].known || !ends[1].known)
        return FAULTY;
    TestTensor *leaf = b->graph->tensors.at[b->graph->tensors.at[id]->base];
    if (call->operands.at[0]->kind != PATTERN_LEAF)
        report_error(diagnostics, call->operands.at[0]->span,
                     "range takes a new leaf, as in range(input f32[8], low = 0, high = 1)");
    else if (!(ends[0].real < ends[1].real && ends[1].real - ends[0].real <= FLT_MAX &&
               fabs(ends[0].real) <= FLT_MAX && fabs(ends[1].real) <= FLT_MAX))
        report_error(diagnostics, call->span, "a range needs low < high, within what f32 holds");
    leaf->low = ends[0].real;
    leaf->high = ends[1].real;
    return id;
}

static bool is_plain(const Pattern *pattern, PatternKind kind)
{
    return pattern->kind == kind && pattern->names.count == 1 && pattern->repeat == REPEAT_ONCE;
}

/* An op of that name comes first. */
static bool is_built_in(const Builder *b, const Pattern *pattern, const char *name)
{
    return is_plain(pattern, PATTERN_CALL) && !strcmp(pattern->names.at[0].text, name) &&
           pattern->operands.count == 1 && !table_find_op(b->scope.table, name);
}

static int32_t build(Builder *b, const Pattern *pattern)
{
    if (pattern->kind == PATTERN_LEAF)
        return build_leaf(b, pattern, NULL);
    if (is_plain(pattern, PATTERN_NAME))
        return find_tensor(b, pattern->names.at[0]);
    if (is_plain(pattern, PATTERN_SLICE) && !strcmp(pattern->names.at[0].text, "slice"))
        return build_slice(b, pattern);
    if (is_built_in(b, pattern, "flat") && pattern->settings.count == 0)
        return build_flat(b, pattern);
    if (is_built_in(b, pattern, "range"))
        return build_range(b, pattern);
    if (is_plain(pattern, PATTERN_CALL))
        return build_node(b, pattern, false);
    if (pattern->kind == PATTERN_INPLACE && is_plain(pattern->operands.at[0], PATTERN_CALL))
        return build_node(b, pattern->operands.at[0], true);
    report_error(b->scope.diagnostics, pattern->span, "this form belongs in a rule, not a test");
    report_note(b->scope.diagnostics, NOWHERE, "a test is one definite graph: write out its steps");
    return FAULTY;
}

static void define(Builder *b, const Statement *step)
{
    const char *name = step->name.text;
    const Pattern *pattern = step->patterns.at[0];
    const int32_t id =
        pattern->kind == PATTERN_LEAF ? build_leaf(b, pattern, name) : build(b, pattern);
    if (find_symbol(&b->scope, name)) {
        report_error(b->scope.diagnostics, step->name.span, "'%s' is defined twice", name);
        report_note(b->scope.diagnostics, NOWHERE, "a name means one value: give this one another");
        return;
    }
    if (id != FAULTY) {
        TestTensor *tensor = b->graph->tensors.at[id];
        tensor->name = tensor->name ? tensor->name : name;
    }
    APPEND(b->scope.diagnostics->arena, &b->scope.symbols, (Symbol){name, id});
}

static void mark_output(Builder *b, const Pattern *pattern)
{
    const int32_t id = build(b, pattern);
    if (id != FAULTY)
        b->graph->tensors.at[id]->output = true;
}

static void place(const Builder *b, const Setting *setting)
{
    Diagnostics *diagnostics = b->scope.diagnostics;
    const int32_t id = find_tensor(b, setting->name);
    const Datum address = evaluate(&b->scope, setting->value, SORT_INT);
    if (id == FAULTY || !address.known)
        return;
    TestTensor *tensor = b->graph->tensors.at[id];
    if (tensor->base != id) {
        report_error(diagnostics, setting->name.span, "'%s' has no storage of its own to place",
                     setting->name.text);
        report_note(diagnostics, b->graph->tensors.at[tensor->base]->span, "place this instead");
    } else if (tensor->address != NO_ADDRESS)
        report_error(diagnostics, setting->name.span, "'%s' is placed twice", setting->name.text);
    else if (address.integer < 0 || address.integer > MAX_TEST_BYTES)
        report_error(diagnostics, setting->value->span, "an address is from 0 to 2^40");
    else
        tensor->address = address.integer;
    b->graph->placed = true;
}

static void place_the_rest(const TestGraph *graph)
{
    int64_t end = 0;
    for (size_t i = 0; i < graph->tensors.count; i++) {
        const TestTensor *tensor = graph->tensors.at[i];
        if (tensor->address != NO_ADDRESS && tensor->address + byte_span(tensor) > end)
            end = tensor->address + byte_span(tensor);
    }
    for (size_t i = 0; i < graph->tensors.count; i++) {
        TestTensor *tensor = graph->tensors.at[i];
        if (tensor->address == NO_ADDRESS && (size_t)tensor->base == i) {
            tensor->address = (end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
            end = tensor->address + byte_span(tensor);
        }
    }
}

const TestGraph *build_test_graph(Diagnostics *diagnostics, const OpTable *table, const Item *test,
                                  const GraphChanges *changes)
{
    const size_t errors = diagnostics->errors;
    Builder b = {.scope = {.diagnostics = diagnostics, .table = table},
                 .graph = NEW(diagnostics->arena, TestGraph),
                 .changes = changes};
    b.scope.graph = b.graph;
    b.graph->release = test_release(diagnostics, table, test);
    b.graph->states_release = stated_release(test) != NULL;
    for (size_t i = 0; i < test->body.count; i++) {
        const Statement *statement = test->body.at[i];
        if (statement->kind == STATEMENT_STEP)
            define(&b, statement);
        for (size_t j = 0; statement->kind == STATEMENT_OUTPUT && j < statement->patterns.count;
             j++)
            mark_output(&b, statement->patterns.at[j]);
        for (size_t j = 0; statement->kind == STATEMENT_PLACE && j < statement->settings.count; j++)
            place(&b, &statement->settings.at[j]);
        if (b.graph->tensors.count == MAX_TEST_TENSORS && diagnostics->errors > errors)
            break;
    }
    if (diagnostics->errors > errors)
        return NULL;
    APPEND_ALL(diagnostics->arena, &b.graph->leaves, &b.added);
    place_the_rest(b.graph);
    return b.graph;
}

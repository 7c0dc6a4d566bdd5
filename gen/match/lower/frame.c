#include "gen/match/lower/frame.h"

#include "gen/match/emit/dialect.h"

#include <string.h>

static void reserve_names(Frame *frame, const Program *program)
{
    static const char *const own[] = {"match", "group", "anchor", "form", "found", "t", "eval"};
    Names *names = &frame->f->names;
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        names_claim(names, own[i]);
    for (size_t i = 0; i < program->externs.count; i++)
        names_claim(names, program->externs.at[i]->c_name);
    names_claim(names, frame->lowered->form);
}

static void name_values(Frame *frame, bool named)
{
    for (size_t i = 0; i < frame->rule->values.count; i++) {
        const Value *value = frame->rule->values.at[i];
        if (value->named == named)
            frame->values[i].name = fresh_name(frame, "%s", value->name);
        if (!named && value->kind == VALUE_CHAIN)
            frame->values[i].links_name = fresh_name(frame, "%s_links", value->name);
    }
}

Frame open_frame(Lowering *lowering, LoweredRule *lowered, IrFunction *function, const char *type,
                 const char *handle)
{
    Frame frame = {.arena = function->arena,
                   .diagnostics = lowering->diagnostics,
                   .table = lowering->program->table,
                   .prefix = lowering->prefix,
                   .traced = lowering->traced,
                   .silent = lowering->silent,
                   .rule = lowered->rule,
                   .lowered = lowered,
                   .f = function};
    frame.values = arena_alloc(frame.arena, frame.rule->values.count, sizeof *frame.values);
    reserve_names(&frame, lowering->program);
    name_values(&frame, true);
    name_values(&frame, false);
    frame.handle = ir_parameter(function, type, handle);
    frame.t = ir_load(function, "const solder_tensor *const", "t",
                      CODE(&frame, "$->scene.tensors", frame.handle));
    frame.eval = ir_load(function, "solder_eval", "eval", CODE(&frame, "{false, false}"));
    return frame;
}

const char *fresh_name(Frame *frame, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *wish = arena_vformat(frame->arena, format, arguments);
    va_end(arguments);
    return names_claim(&frame->f->names, c_identifier(frame->arena, wish));
}

int add_site(Frame *frame, Site site)
{
    APPEND(frame->arena, &frame->lowered->sites, site);
    return (int)frame->lowered->sites.count - 1;
}

const Code *id_of(const Frame *frame, const Value *value)
{
    return frame->values[value->index].id;
}

const Code *if_there(Frame *frame, const Value *value)
{
    if (!value_may_be_absent(value) || value->kind == VALUE_LIST)
        return NULL;
    return CODE(frame, "$ != SOLDER_NONE", id_of(frame, value));
}

const Code *both(Frame *frame, const Code *a, const Code *b)
{
    return ir_join(frame->f, a, " && ", b);
}

const Code *open_each(Frame *frame, const Value *value)
{
    Spelled *spelled = &frame->values[value->index];
    const Code *i;
    Instruction *loop = ir_for(frame->f, "int", fresh_name(frame, "i"), CODE(frame, "0"), &i);
    loop->code = CODE(frame, "$ < $", i, spelled->length);
    loop->step = CODE(frame, "$++", i);
    const Code *element = CODE(frame, "$[$]", spelled->array, i);
    if (value->kind == VALUE_LIST)
        spelled->id = element;
    return element;
}

const Code *op_code(Frame *frame, const Op *op)
{
    return CODE(frame, "%s", op_constant(frame->arena, frame->prefix, op));
}

const Code *type_code(Frame *frame, const TensorType *type)
{
    return CODE(frame, "%s", type_constant(frame->arena, frame->prefix, type));
}

const Code *by_op(Frame *frame, const Value *value, const Code *id, const Code *const *arms)
{
    const Code *last = arms[value->ops.count - 1];
    const Code *choice = last;
    for (size_t i = value->ops.count - 1; i-- > 0;)
        if (strcmp(arms[i]->text, last->text) != 0)
            choice = CODE(frame, "$[$].op == $ ? $ : $", frame->t, id,
                          op_code(frame, value->ops.at[i]), arms[i], choice);
    return choice == last ? last : CODE(frame, "($)", choice);
}

const Code *define_form(Frame *frame)
{
    const LoweredRule *lowered = frame->lowered;
    const Code *fields = NULL;
    bool has_lists = false;
    for (size_t i = 0; i < lowered->slots.count; i++) {
        const Slot *slot = &lowered->slots.at[i];
        const Code *id = slot->length ? CODE(frame, "{0}") : id_of(frame, slot->value);
        has_lists |= slot->length > 0;
        fields = ir_join(frame->f, fields, ", ", id ? id : CODE(frame, "SOLDER_NONE"));
    }
    const char *type = arena_format(frame->arena, "%s%s", has_lists ? "" : "const ", lowered->form);
    const Code *form = ir_define(frame->f, type, "form", CODE(frame, "{$}", fields));
    for (size_t i = 0; i < lowered->slots.count; i++) {
        const Slot *slot = &lowered->slots.at[i];
        const Spelled *list = &frame->values[slot->value->index];
        if (slot->length)
            ir_do(frame->f,
                  CODE(frame, "solder_store_list($.%s, %d, $)", form, slot->name, slot->length,
                       list->array ? CODE(frame, "$, $", list->array, list->length)
                                   : CODE(frame, "NULL, 0")));
    }
    return form;
}

Instruction *miss_if(Frame *frame, const Code *failed, const Code *tensor, Site site)
{
    Instruction *check = ir_if(frame->f, failed);
    check->span = site.span;
    const Code *miss = CODE(frame, "$, %d, $", frame->handle, add_site(frame, site), tensor);
    if (!frame->silent)
        ir_do(frame->f, frame->traced
                            ? CODE(frame, "solder_trace_form($, &$)", miss, define_form(frame))
                            : CODE(frame, "SOLDER_MISS($)", miss));
    ir_do(frame->f, CODE(frame, "%s", ir_backtrack(frame->arena, frame->f->current)));
    ir_end(frame->f);
    return check;
}

const char *kernel_constant(Arena *arena, const char *prefix, const Kernel *kernel)
{
    return arena_format(arena, "%s_KERNEL_%s", upper_case(arena, prefix), kernel->constant);
}

/* A rule's `plan` function: for each variant, its commands and then the guards. */
#include "gen/match/lower/frame.h"

typedef struct {
    const Scratch *scratch;
    const Code *number;
} ScratchNumber;

typedef struct {
    Frame *frame;
    const Variant *variant;
    BoundList bound;
    LIST(ScratchNumber) scratch;
    bool may_fault; /* a scalar or a size can overflow or divide by zero */
} Listing;

static const Code *compute(Listing *listing, const Term *term)
{
    const Code *code = scalar_code(listing->frame, term);
    listing->may_fault |= ir_reads(code, listing->frame->eval);
    return code;
}

static const Code *scratch_number(Listing *listing, const Scratch *scratch)
{
    Frame *frame = listing->frame;
    for (size_t i = 0; i < listing->scratch.count; i++)
        if (listing->scratch.at[i].scratch == scratch)
            return listing->scratch.at[i].number;
    const Code *sizes = NULL;
    for (size_t i = 0; i < scratch->shape.count; i++)
        sizes = ir_join(frame->f, sizes, ", ", compute(listing, scratch->shape.at[i]));
    const char *name = scratch->name.text;
    const Code *shape = ir_array(ir_define(
        frame->f, "const int64_t", fresh_name(frame, "%s_ne", name), CODE(frame, "{$}", sizes)));
    const Code *number =
        ir_define(frame->f, "const int32_t", fresh_name(frame, "%s", name),
                  CODE(frame, "solder_scratch($, $, $, %d)", frame->handle,
                       type_code(frame, scratch->type), shape, (int)scratch->shape.count));
    APPEND(frame->arena, &listing->scratch, (ScratchNumber){scratch, number});
    return number;
}

static const Code *name_list(Frame *frame, const Binding *binding, const char *role,
                             const TextList *names)
{
    if (names->count == 0)
        return CODE(frame, "NULL");
    const Code *all = NULL;
    for (size_t i = 0; i < names->count; i++)
        all = ir_join(frame->f, all, ", ", CODE(frame, "\"%s\"", names->at[i]));
    return ir_array(ir_define(frame->f, "static const char *const",
                              fresh_name(frame, "%s_%s", binding->name, role),
                              CODE(frame, "{$, NULL}", all)));
}

static const Code *declare_parameter(Frame *frame, const Binding *binding, size_t index)
{
    const Code *reuses = name_list(frame, binding, "reuses", &binding->reuses);
    const Code *overlaps = name_list(frame, binding, "overlaps", &binding->overlaps);
    const char *name = fresh_name(frame, "%s_%s", binding->out ? "out" : "in", binding->name);
    return ir_define(frame->f, "static const solder_parameter", name,
                     CODE(frame, "{\"%s\", %d, %s, $, $}", binding->name, (int)index,
                          binding->out ? "SOLDER_WRITE" : "SOLDER_READ", reuses, overlaps));
}

/* Of two `out?` bindings that turn out to be one tensor, the first stores it. */
static const Code *not_stored_by(Frame *frame, const Binding *binding, const Binding *other,
                                 bool earlier)
{
    if (other == binding || !other->out || !other->value || other->encoding ||
        (other->if_needed && !earlier))
        return NULL;
    if (other->value == binding->value)
        return CODE(frame, "false");
    if (!value_passes_through(other->value) && !value_passes_through(binding->value))
        return NULL;
    return CODE(frame, "$ != $", id_of(frame, binding->value), id_of(frame, other->value));
}

static const Code *if_needed(Listing *listing, const Binding *binding)
{
    Frame *frame = listing->frame;
    const Code *id = id_of(frame, binding->value);
    const Code *needed = CODE(frame, "solder_is_needed($, $)", frame->handle, id);
    bool earlier = true;
    for (size_t i = 0; i < listing->variant->commands.count; i++) {
        const Command *command = listing->variant->commands.at[i];
        for (size_t k = 0; k < command->bindings.count; k++) {
            earlier &= &command->bindings.at[k] != binding;
            needed = both(frame, not_stored_by(frame, binding, &command->bindings.at[k], earlier),
                          needed);
        }
    }
    return ir_define(frame->f, "const solder_id", fresh_name(frame, "%s_if_needed", binding->name),
                     CODE(frame, "$ ? $ : SOLDER_NONE", needed, id));
}

static void bind(Listing *listing, const Binding *binding, const Code *parameter)
{
    Frame *frame = listing->frame;
    if (binding->scratch) {
        ir_do(frame->f, CODE(frame, "solder_bind_scratch($, &$, $)", frame->handle, parameter,
                             scratch_number(listing, binding->scratch)));
        return;
    }
    const bool is_list = binding->value->kind == VALUE_LIST;
    const Code *id = is_list              ? open_each(frame, binding->value)
                     : binding->if_needed ? if_needed(listing, binding)
                                          : id_of(frame, binding->value);
    ir_do(frame->f, binding->encoding
                        ? CODE(frame, "solder_bind_encoded($, &$, $, $)", frame->handle, parameter,
                               id, type_code(frame, binding->encoding))
                        : CODE(frame, "solder_bind($, &$, $)", frame->handle, parameter, id));
    if (is_list)
        ir_end(frame->f);
    APPEND(frame->arena, &listing->bound, (Bound){binding, id});
}

static void pass_scalars(Listing *listing, const Command *command)
{
    Frame *frame = listing->frame;
    if (command->scalars.count == 0)
        return;
    const Code *passed =
        ir_define(frame->f, "solder_passed *const", fresh_name(frame, "passed"),
                  CODE(frame, "solder_pass($, %d)", frame->handle, (int)command->scalars.count));
    ir_if(frame->f, CODE(frame, "!$", passed));
    ir_do(frame->f, CODE(frame, "return false"));
    ir_end(frame->f);
    for (size_t i = 0; i < command->scalars.count; i++) {
        const Scalar *scalar = &command->scalars.at[i];
        const Sort sort = scalar->term->sort;
        const Code *value = compute(listing, scalar->term);
        const char *kind = sort == SORT_FLOAT ? "float" : sort == SORT_OP ? "op" : "int";
        const char *cast = sort == SORT_FLOAT ? "(double)" : sort == SORT_OP ? "(solder_op)" : "";
        if (sort == SORT_FLOAT && scalar->term->kind == TERM_OPERATOR)
            value = CODE(frame, "($)", value);
        ir_do(frame->f, CODE(frame, "solder_set_%s(&$[%d], \"%s\", %s$)", kind, passed, (int)i,
                             scalar->name, cast, value));
    }
}

static void list_command(Listing *listing, const Command *command)
{
    Frame *frame = listing->frame;
    const Code **parameters =
        arena_alloc(frame->arena, command->bindings.count, sizeof *parameters);
    frame->f->paragraph = true;
    for (size_t i = 0; i < command->bindings.count; i++)
        parameters[i] = declare_parameter(frame, &command->bindings.at[i], i);
    for (size_t i = 0; i < command->bindings.count; i++)
        if (command->bindings.at[i].scratch)
            scratch_number(listing, command->bindings.at[i].scratch);
    ir_do(frame->f, CODE(frame, "solder_emit($, %s, \"%s\")", frame->handle,
                         kernel_constant(frame->arena, frame->prefix, command->kernel),
                         command->kernel->name))
        ->span = command->span;
    for (size_t i = 0; i < command->bindings.count; i++)
        bind(listing, &command->bindings.at[i], parameters[i]);
    pass_scalars(listing, command);
}

static void call_guards(Frame *frame)
{
    frame->f->paragraph = true;
    ir_if(frame->f, CODE(frame, "!solder_passes_guards($)", frame->handle));
    ir_do(frame->f, CODE(frame, "return false"));
    ir_end(frame->f);
}

static void lower_variant(Frame *frame, const Variant *variant)
{
    if (variant->commands.count == 0) {
        ir_do(frame->f, CODE(frame, "return false"))->comment = "No such form is ever offered.";
        return;
    }
    Listing listing = {.frame = frame, .variant = variant};
    for (size_t i = 0; i < variant->commands.count; i++)
        list_command(&listing, variant->commands.at[i]);
    call_guards(frame);
    frame->f->paragraph = true;
    lower_domain(frame, variant, &listing.bound);
    if (listing.may_fault)
        refuse_if(frame, CODE(frame, "$.fault", frame->eval), CODE(frame, "SOLDER_NONE"),
                  (Site){.span = variant->span,
                         .claim = "no scalar or size overflows or divides by zero"});
    ir_do(frame->f, CODE(frame, "return true"));
}

static void load_slot(Frame *frame, const Code *form, const Slot *slot)
{
    Spelled *spelled = &frame->values[slot->value->index];
    const Code *field = CODE(frame, "$->%s", form, slot->name);
    if (!slot->length) {
        spelled->id = ir_load(frame->f, "const solder_id", slot->name, field);
        return;
    }
    spelled->array = ir_load(frame->f, "const solder_id *const", slot->name, field);
    spelled->length =
        ir_load(frame->f, "const int", fresh_name(frame, "%s_count", slot->name),
                CODE(frame, "solder_list_length($, %d)", spelled->array, slot->length));
}

void lower_plan(Frame *frame)
{
    const LoweredRule *lowered = frame->lowered;
    const Code *found = ir_parameter(frame->f, "const void *", "found");
    const Code *form =
        ir_load(frame->f, arena_format(frame->arena, "const %s *const", lowered->form), "form",
                CODE(frame, "(const %s *)$", lowered->form, found));
    for (size_t i = 0; i < lowered->slots.count; i++)
        load_slot(frame, form, &lowered->slots.at[i]);

    for (size_t i = 0; i < frame->rule->variants.count; i++) {
        const Variant *variant = frame->rule->variants.at[i];
        const Code *taken = variant_condition(frame, variant);
        frame->f->paragraph = true;
        if (taken)
            ir_if(frame->f, taken)->span = variant->span;
        lower_variant(frame, variant);
        if (taken)
            ir_end(frame->f);
    }
}

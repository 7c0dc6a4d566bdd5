#include "gen/match/emit/matchers.h"

#include "gen/match/emit/dialect.h"
#include "gen/match/emit/function.h"

typedef struct {
    Writer *writer;
    const char *prefix;
    bool line_directives;
    size_t lines, counted; /* how many lines the first `counted` bytes have */
} Emitter;

static void restore_line_numbers(Emitter *e)
{
    for (; e->counted < e->writer->length; e->counted++)
        e->lines += e->writer->text[e->counted] == '\n';
    write_line(e->writer, "#line %zu \"%s.c\"", e->lines + 2, e->prefix);
}

static void emit_body(Emitter *e, const IrFunction *function)
{
    write_gap(e->writer);
    emit_function(e->writer, function, e->line_directives);
    if (e->line_directives)
        restore_line_numbers(e);
}

static void emit_fields(Writer *writer, const LoweredRule *rule, size_t from, size_t to,
                        const char *comment)
{
    if (from == to)
        return;
    Writer fields = {.arena = writer->arena};
    for (size_t i = from; i < to; i++) {
        const Slot *slot = &rule->slots.at[i];
        write_raw(&fields, i > from ? ", " : "");
        write_raw(&fields, slot->length
                               ? arena_format(writer->arena, "%s[%d]", slot->name, slot->length)
                               : slot->name);
    }
    write_line(writer, "solder_id %s;%s", writer_text(&fields), comment);
}

static void emit_form(Writer *writer, const LoweredRule *rule)
{
    write_open(writer, "typedef struct {");
    emit_fields(writer, rule, 0, rule->covered_slots, " /* covered */");
    emit_fields(writer, rule, rule->covered_slots, rule->slots.count, "");
    write_close(writer, arena_format(writer->arena, "} %s;", rule->form));
}

/* Appends the names of some slots, as the rule spells them, and returns how many tensors they hold.
 */
static int name_slots(Writer *names, const LoweredRule *rule, size_t from, size_t to)
{
    int count = 0;
    for (size_t i = from; i < to; i++) {
        const Slot *slot = &rule->slots.at[i];
        for (int k = 0; k == 0 || k < slot->length; k++, count++) {
            write_raw(names, names->length ? ", " : "");
            write_raw(names, slot->length
                                 ? arena_format(names->arena, "\"%s[%d]\"", slot->value->name, k)
                                 : c_string(names->arena, slot->value->name));
        }
    }
    return count;
}

static void emit_descriptor(Emitter *e, const LoweredRule *rule)
{
    Writer *writer = e->writer;
    Writer anchors = {.arena = writer->arena};
    for (size_t i = 0; i < rule->anchor_ops.count; i++) {
        write_raw(&anchors, op_constant(writer->arena, e->prefix, rule->anchor_ops.at[i]));
        write_raw(&anchors, ", ");
    }
    Writer names = {.arena = writer->arena};
    const int covered = name_slots(&names, rule, 0, rule->covered_slots);
    const int others = name_slots(&names, rule, rule->covered_slots, rule->slots.count);
    const Item *syntax = rule->rule->syntax;

    write_gap(writer);
    write_line(writer, "static const solder_op %s[] = {%sSOLDER_OP_LEAF};", rule->anchors,
               writer_text(&anchors));
    write_line(writer, "static const char *const %s[] = {%s};", rule->slot_names,
               writer_text(&names));
    write_open(writer, "static const solder_rule %s = {", rule->descriptor);
    write_line(writer, "\"%s\", %d /* priority */, %s, %s,", syntax->name.text,
               (int)syntax->priority, rule->anchors, rule->slot_names);
    write_line(writer, "%d /* slots */, %d /* covered */, %s, %s,", covered + others, covered,
               rule->match->name, rule->plan->name);
    write_close(writer, "};");
}

static Stretch emit_rule(Emitter *e, const LoweredRule *rule)
{
    const Item *syntax = rule->rule->syntax;
    const bool documented = syntax->doc.end > syntax->doc.start;
    write_gap(e->writer);
    write_quote(e->writer, documented ? span_join(syntax->doc, syntax->span) : syntax->span);
    const size_t start = e->writer->length;
    emit_form(e->writer, rule);
    emit_body(e, rule->match);
    emit_body(e, rule->plan);
    emit_descriptor(e, rule);
    return (Stretch){start, e->writer->length};
}

static void emit_rule_set(Writer *writer, const LoweredList *rules, const char *prefix)
{
    write_gap(writer);
    write_open(writer, "static const solder_rule *const %s_rule_list[] = {", prefix);
    for (size_t i = 0; i < rules->count; i++)
        write_line(writer, "&%s,", rules->at[i]->descriptor);
    write_line(writer, "NULL,");
    write_close(writer, "};");
    write_gap(writer);
    write_open(writer, "const solder_rules %s_rules = {", prefix);
    write_line(writer, "%d /* ABI */ | SOLDER_MATCHES_STRUCTURE, &%s_dialect, %s_rule_list,",
               GENERATED_ABI, prefix, prefix);
    write_line(writer, "sizeof %s_rule_list / sizeof *%s_rule_list - 1,", prefix, prefix);
    write_close(writer, "};");
}

static void emit_opening(Writer *writer, const char *prefix)
{
    write_line(writer, "/* Written by `solder gen`. Edit the rules, not this file. */");
    write_line(writer, "#include \"%s.h\"", prefix);
    write_gap(writer);
}

static void emit_version_check(Writer *writer)
{
    write_line(writer, "#include <solder/shapes.h>");
    write_gap(writer);
    write_line(writer, "#if SOLDER_ABI != %d", GENERATED_ABI);
    write_line(
        writer,
        "#error \"this file was generated for another version of Solder; generate it again\"");
    write_line(writer, "#endif");
}

const Stretch *emit_matchers(Writer *writer, const OpTable *table, const LoweredList *rules,
                             const FileOptions *options)
{
    const char *prefix = options->prefix;
    Emitter e = {.writer = writer, .prefix = prefix, .line_directives = options->line_directives};
    emit_opening(writer, prefix);
    if (!options->for_backend)
        emit_version_check(writer);
    Stretch *stretches = arena_alloc(writer->arena, rules->count, sizeof *stretches);
    for (size_t i = 0; i < rules->count; i++)
        stretches[i] = emit_rule(&e, rules->at[i]);
    emit_rule_set(writer, rules, prefix);
    if (options->for_backend)
        return stretches;
    write_gap(writer);
    write_line(writer, "/* ---- The %s op table ---- */", table->name.text);
    emit_dialect(writer, table, prefix);
    return stretches;
}

void emit_table(Writer *writer, const OpTable *table, const char *prefix)
{
    emit_opening(writer, prefix);
    emit_backend_dialect(writer, table, prefix);
}

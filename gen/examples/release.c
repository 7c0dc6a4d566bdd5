#include "gen/examples/release.h"

#include <string.h>

/* Something that a test names, and the releases that have it. */
typedef struct {
    Name name;
    Releases releases;
} Usage;

typedef struct {
    Arena *arena;
    const OpTable *table;
    LIST(Usage) usages;
} ReleaseUsages;

static void note(ReleaseUsages *s, Name name, Releases releases)
{
    if (releases_are_limited(releases))
        APPEND(s->arena, &s->usages, (Usage){name, releases});
}

static void survey_type(ReleaseUsages *s, Name name)
{
    const TensorType *type = table_find_type(s->table, name.text);
    if (type)
        note(s, name, type->releases);
}

static void survey_setting(ReleaseUsages *s, const Op *op, const Setting *setting)
{
    const Attribute *attribute = op_find_attribute(op, setting->name.text);
    if (attribute)
        note(s, setting->name, attribute_releases(attribute));
    if (setting->value->kind != EXPR_NAME)
        return;
    const Name word = setting->value->name;
    const EnumConstant *constant = attribute && attribute->enumeration
                                       ? enum_find_constant(attribute->enumeration, word.text)
                                       : NULL;
    if (constant)
        note(s, word, constant->releases);
    else if (!strcmp(setting->name.text, "type"))
        survey_type(s, word);
}

static void survey_call(ReleaseUsages *s, const Op *op, const Pattern *call)
{
    note(s, call->names.at[0], op->releases);
    for (size_t i = 0; i < call->operands.count && i < op->operands.count; i++) {
        const Pattern *given = call->operands.at[i];
        if (given->kind != PATTERN_NAME || strcmp(given->names.at[0].text, "_") != 0)
            note(s, (Name){op->operands.at[i].name.text, given->span}, op->operands.at[i].releases);
    }
    for (size_t i = 0; i < call->settings.count; i++)
        survey_setting(s, op, &call->settings.at[i]);
}

static void survey_patterns(ReleaseUsages *s, const PatternList *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const Pattern *pattern = patterns->at[i];
        const Op *op = pattern->kind == PATTERN_CALL
                           ? table_find_op(s->table, pattern->names.at[0].text)
                           : NULL;
        if (op)
            survey_call(s, op, pattern);
        else if (pattern->kind == PATTERN_LEAF)
            survey_type(s, pattern->names.at[1]);
        survey_patterns(s, &pattern->operands);
    }
}

const Statement *stated_release(const Item *test)
{
    for (size_t i = 0; i < test->body.count; i++)
        if (test->body.at[i]->kind == STATEMENT_RELEASE)
            return test->body.at[i];
    return NULL;
}

static uint32_t read_stated(Diagnostics *diagnostics, const OpTable *table, const Expr *value)
{
    const size_t errors = diagnostics->errors;
    const uint32_t release = read_release(diagnostics, value);
    if (diagnostics->errors == errors && release < table->oldest)
        report_error(diagnostics, value->span, "%s %s is too old: the op table starts at %s",
                     table->name.text, release_text(diagnostics->arena, release),
                     release_text(diagnostics->arena, table->oldest));
    return diagnostics->errors == errors && release ? release : table->release;
}

static void report_lack(Diagnostics *diagnostics, const OpTable *table, const Usage *usage,
                        uint32_t release)
{
    Arena *arena = diagnostics->arena;
    const bool early = release < usage->releases.since;
    report_error(diagnostics, usage->name.span, "this test's graph is of %s %s, but '%s' %s in %s",
                 table->name.text, release_text(arena, release), usage->name.text,
                 early ? "came" : "went",
                 release_text(arena, early ? usage->releases.since : usage->releases.until));
    report_note(
        diagnostics, NOWHERE, "a test states its release as in: release \"%s\"",
        release_text(arena, usage->releases.since ? usage->releases.since : table->release));
}

uint32_t test_release(Diagnostics *diagnostics, const OpTable *table, const Item *test)
{
    ReleaseUsages s = {.arena = diagnostics->arena, .table = table};
    for (size_t i = 0; i < test->body.count; i++)
        survey_patterns(&s, &test->body.at[i]->patterns);

    const Statement *stated = stated_release(test);
    const size_t errors = diagnostics->errors;
    uint32_t release =
        stated ? read_stated(diagnostics, table, stated->values.at[0]) : table->release;
    if (diagnostics->errors > errors)
        return release;
    for (size_t i = 0; !stated && i < s.usages.count; i++)
        if (s.usages.at[i].releases.since > release)
            release = s.usages.at[i].releases.since;
    for (size_t i = 0; i < s.usages.count; i++)
        if (!releases_include(s.usages.at[i].releases, release))
            report_lack(diagnostics, table, &s.usages.at[i], release);
    return release;
}

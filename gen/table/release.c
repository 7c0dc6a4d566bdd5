#include "gen/table/release.h"

#include <stdlib.h>
#include <string.h>

enum { RELEASE_BITS = 10, RELEASE_MASK = (1 << RELEASE_BITS) - 1 };

bool releases_include(Releases releases, uint32_t release)
{
    return release >= releases.since && (!releases.until || release < releases.until);
}

bool releases_are_limited(Releases releases)
{
    return releases.since || releases.until;
}

uint32_t read_release(Diagnostics *diagnostics, const Expr *value)
{
    if (!value)
        return 0;
    const char *text = value->kind == EXPR_STRING ? value->name.text : "";
    uint32_t release = 0;
    for (int shift = 2 * RELEASE_BITS; shift >= 0 && *text >= '0' && *text <= '9';
         shift -= RELEASE_BITS) {
        char *end;
        const unsigned long part = strtoul(text, &end, 10);
        if (part > RELEASE_MASK)
            break;
        release |= (uint32_t)part << shift;
        if (!*end)
            return release;
        text = end + (*end == '.');
    }
    report_error(diagnostics, value->span, "expected a release such as \"0.12.0\"");
    report_note(diagnostics, NOWHERE, "it has up to three parts, each at most %d", RELEASE_MASK);
    return 0;
}

static bool is_bound(const char *word)
{
    return !strcmp(word, "since") || !strcmp(word, "until");
}

bool is_since_or_until(const Setting *setting)
{
    return is_bound(setting->name.text) && setting->value && setting->value->kind == EXPR_STRING;
}

Releases read_since_until(Diagnostics *diagnostics, const SettingList *settings)
{
    Releases releases = {0};
    Span end = NOWHERE;
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->at[i];
        if (!is_bound(setting->name.text) || !setting->value)
            continue;
        const bool ends = !strcmp(setting->name.text, "until");
        *(ends ? &releases.until : &releases.since) = read_release(diagnostics, setting->value);
        end = ends ? setting->value->span : end;
    }
    if (releases.until && releases.until <= releases.since)
        report_error(diagnostics, end, "'until' must be a later release than 'since'");
    return releases;
}

SettingList since_until_settings(Arena *arena, const SettingList *settings)
{
    SettingList chosen = {0};
    for (size_t i = 0; i < settings->count; i++)
        if (is_since_or_until(&settings->at[i]))
            APPEND(arena, &chosen, settings->at[i]);
    return chosen;
}

bool is_release_test(const Expr *expr)
{
    return expr && expr->kind == EXPR_CALL && is_bound(expr->name.text) &&
           expr->operands.count == 1 && expr->operands.at[0]->kind == EXPR_STRING;
}

Releases read_release_test(Diagnostics *diagnostics, const Expr *test)
{
    const uint32_t release = read_release(diagnostics, test->operands.at[0]);
    return strcmp(test->name.text, "since") ? (Releases){0, release} : (Releases){release, 0};
}

static const char *spell(Arena *arena, uint32_t release, const char *joint)
{
    return arena_format(arena, "%u%s%u%s%u", release >> 2 * RELEASE_BITS, joint,
                        release >> RELEASE_BITS & RELEASE_MASK, joint, release & RELEASE_MASK);
}

const char *release_text(Arena *arena, uint32_t release)
{
    return spell(arena, release, ".");
}

const char *release_arguments(Arena *arena, uint32_t release)
{
    return spell(arena, release, ", ");
}

const Term *release_term(Arena *arena, Span span, Releases releases)
{
    const uint32_t bound = releases.until ? releases.until : releases.since;
    const Term *since = new_term(arena, (Term){TERM_SINCE, SORT_BOOL, span, .integer = bound});
    return releases.until ? new_operation(arena, span, OPERATOR_NOT, since, NULL) : since;
}

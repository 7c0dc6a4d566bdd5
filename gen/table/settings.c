#include "gen/table/settings.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

bool is_one_of(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

void report_stranger(Diagnostics *diagnostics, Name name, const char *what,
                     const char *const *words)
{
    Spelling spelling = {.word = name.text};
    const char *all = NULL;
    for (; *words; words++) {
        spelling_consider(&spelling, *words);
        all = all ? arena_format(diagnostics->arena, "%s, %s", all, *words) : *words;
    }
    report_error(diagnostics, name.span, "'%s' is not %s", name.text, what);
    if (spelling.best)
        report_spelling(diagnostics, &spelling);
    else if (all)
        report_note(diagnostics, NOWHERE, "choose from: %s", all);
}

void report_twice(Diagnostics *diagnostics, Name second, Name first)
{
    report_error(diagnostics, second.span, "'%s' is defined twice", second.text);
    report_note(diagnostics, first.span, "the first is here; rename or remove one");
}

const Setting *find_setting(const SettingList *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (!strcmp(settings->at[i].name.text, name))
            return &settings->at[i];
    return NULL;
}

void check_setting_names(Diagnostics *diagnostics, const SettingList *settings,
                         const char *const *known)
{
    for (size_t i = 0; i < settings->count; i++) {
        const Name name = settings->at[i].name;
        const Setting *first = find_setting(settings, name.text);
        if (first != &settings->at[i])
            report_twice(diagnostics, name, first->name);
        else if (known && !is_one_of(name.text, known))
            report_stranger(diagnostics, name, "a setting here", known);
    }
}

const Expr *setting_value(Diagnostics *diagnostics, const SettingList *settings, const char *name)
{
    const Setting *setting = find_setting(settings, name);
    if (setting && !setting->value) {
        report_error(diagnostics, setting->name.span, "'%s' needs a value", name);
        report_note(diagnostics, NOWHERE, "write %s = ...", name);
    }
    return setting ? setting->value : NULL;
}

bool setting_flag(Diagnostics *diagnostics, const SettingList *settings, const char *name)
{
    const Setting *setting = find_setting(settings, name);
    if (setting && setting->value) {
        report_error(diagnostics, setting->value->span, "'%s' takes no value", name);
        report_note(diagnostics, NOWHERE, "write the word alone, or leave it out");
    }
    return setting != NULL;
}

const Expr *required_setting(Diagnostics *diagnostics, const SettingList *settings,
                             const char *name, Name owner)
{
    if (!find_setting(settings, name)) {
        report_error(diagnostics, owner.span, "'%s' does not state its %s", owner.text, name);
        report_note(diagnostics, NOWHERE, "add %s = ...", name);
    }
    return setting_value(diagnostics, settings, name);
}

static const Expr *without_minus(const Expr *value)
{
    return value->kind == EXPR_UNARY && *value->name.text == '-' ? value->operands.at[0] : value;
}

int64_t read_integer(Diagnostics *diagnostics, const Expr *value, int64_t least, int64_t most)
{
    if (!value)
        return least;
    const Expr *digits = without_minus(value);
    const int64_t number = digits == value ? digits->integer : -digits->integer;
    if (digits->kind == EXPR_INT && number >= least && number <= most)
        return number;
    report_error(diagnostics, value->span, "expected a whole number from %" PRId64 " to %" PRId64,
                 least, most);
    return least;
}

double read_real(Diagnostics *diagnostics, const Expr *value)
{
    if (!value)
        return 0;
    const Expr *digits = without_minus(value);
    const double sign = digits == value ? 1 : -1;
    if (digits->kind == EXPR_INT)
        return sign * (float)digits->integer;
    if (digits->kind == EXPR_FLOAT && digits->real <= FLT_MAX)
        return sign * (float)digits->real;
    if (digits->kind == EXPR_NAME && !strcmp(digits->name.text, "inf"))
        return sign * INFINITY;
    report_error(diagnostics, value->span, "expected a number that fits f32, or inf");
    return 0;
}

bool read_truth(Diagnostics *diagnostics, const Expr *value)
{
    if (!value)
        return false;
    const char *word = value->kind == EXPR_NAME ? value->name.text : "";
    if (strcmp(word, "true") != 0 && strcmp(word, "false") != 0)
        report_error(diagnostics, value->span, "expected true or false");
    return strcmp(word, "true") == 0;
}

ExprList setting_elements(Diagnostics *diagnostics, const Expr *list)
{
    if (list && list->kind == EXPR_LIST)
        return list->operands;
    if (list)
        report_error(diagnostics, list->span, "expected a list in square brackets");
    return (ExprList){0};
}

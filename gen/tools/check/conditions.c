/* Conditions that are always false. */
#include "gen/tools/check/check.h"
#include "gen/tools/check/solver.h"

/* What is known of one condition, or of one variant's being reached, over all forms. */
typedef struct {
    const void *subject;
    bool can_hold;
    const Form *form; /* the first in which it fails */
    size_t claim;
} Record;
typedef LIST(Record) RecordList;

static bool reads_absent(const Term *term, Meaning meaning)
{
    bool absent = term->value && term->kind != TERM_HAS && !meaning[term->value->index];
    for (size_t i = 0; i < term->operands.count; i++)
        absent |= reads_absent(term->operands.at[i], meaning);
    return absent;
}

static Record *record_of(Arena *arena, RecordList *records, const void *subject)
{
    for (size_t i = 0; i < records->count; i++)
        if (records->at[i].subject == subject)
            return &records->at[i];
    APPEND(arena, records, (Record){.subject = subject});
    return &records->at[records->count - 1];
}

static void try_form(Arena *arena, const Form *form, RecordList *records)
{
    const Claim *claims = form->claims.at;
    for (size_t i = 0; i < form->claims.count; i++) {
        const Term *term = claims[i].term;
        if (claims[i].implied)
            continue;
        const bool fails = claims_rule_out(arena, form, claims, i, claims[i]);
        const bool says_nothing =
            !fails && (term ? reads_absent(term, form->meaning) : i + 1 < form->claims.count);
        if (says_nothing)
            continue;
        Record *record = record_of(arena, records, term ? (const void *)term : form->variant);
        record->can_hold |= !fails;
        if (fails && !record->form)
            *record = (Record){record->subject, record->can_hold, form, i};
        if (fails)
            return;
    }
}

/* The last of the claims that it takes to rule one out; NULL if it takes none. */
static const Claim *find_culprit(const Arena *arena, const Record *record)
{
    const Claim *claims = record->form->claims.at;
    size_t count = 0;
    while (!claims_rule_out(arena, record->form, claims, count, claims[record->claim]))
        count++;
    return count ? &claims[count - 1] : NULL;
}

static void report_false(Diagnostics *diagnostics, const Record *record)
{
    const Claim *claim = &record->form->claims.at[record->claim];
    const char *rule = record->form->rule->syntax->name.text;
    if (!claim->term) {
        report_warning(diagnostics, record->form->variant->span,
                       "rule '%s' never takes this variant", rule);
        report_note(diagnostics, claim->declined->span, "this earlier one takes all that is left");
        return;
    }
    report_warning(diagnostics, claim->term->span, "this condition of rule '%s' is always false",
                   rule);
    const Claim *culprit = find_culprit(diagnostics->arena, record);
    if (culprit && culprit->term)
        report_note(diagnostics, culprit->term->span, "it contradicts %s",
                    culprit->implied ? "what this allows" : "this one");
}

void find_false_conditions(Diagnostics *diagnostics, const Forms *forms)
{
    RecordList records = {0};
    for (size_t i = 0; i < forms->all.count && forms->complete; i++)
        try_form(diagnostics->arena, &forms->all.at[i], &records);
    for (size_t i = 0; i < records.count; i++)
        if (!records.at[i].can_hold)
            report_false(diagnostics, &records.at[i]);
}

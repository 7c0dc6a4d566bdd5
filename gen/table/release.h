/* Releases of the host, in an op table and in rules. */
#ifndef GEN_TABLE_RELEASE_H
#define GEN_TABLE_RELEASE_H

#include "gen/expr/term.h"

/* The releases from `since` up to, but not including, `until`. Zero leaves that end open. */
typedef struct {
    uint32_t since, until;
} Releases;

bool releases_include(Releases releases, uint32_t release);
bool releases_are_limited(Releases releases);

/* As SOLDER_RELEASE() packs it; 0 for NULL, or after reporting a fault. */
uint32_t read_release(Diagnostics *diagnostics, const Expr *value);

/* From the settings `since` and `until`. */
Releases read_since_until(Diagnostics *diagnostics, const SettingList *settings);

/* An op or an enum may use those two words as names, so there only a string makes them settings. */
bool is_since_or_until(const Setting *setting);
SettingList since_until_settings(Arena *arena, const SettingList *settings);

/* Whether an expression is `since("0.15")` or `until("0.15")`, and the releases that it means. */
bool is_release_test(const Expr *expr);
Releases read_release_test(Diagnostics *diagnostics, const Expr *test);

/* Whether the graph is of these releases, which have one end open. */
const Term *release_term(Arena *arena, Span span, Releases releases);

const char *release_text(Arena *arena, uint32_t release);      /* "0.12.0" */
const char *release_arguments(Arena *arena, uint32_t release); /* "0, 12, 0" */

#endif

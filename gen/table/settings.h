/* Reads the `name = value` settings of an op table. Each reader reports a value of the wrong kind,
 * and then returns something harmless. */
#ifndef GEN_TABLE_SETTINGS_H
#define GEN_TABLE_SETTINGS_H

#include "grammar/syntax.h"

/* A list of words ends in NULL. */
bool is_one_of(const char *word, const char *const *words);

/* Reports "'NAME' is not WHAT", with the nearest of `words` or else all of them. */
void report_stranger(Diagnostics *diagnostics, Name name, const char *what,
                     const char *const *words);
void report_twice(Diagnostics *diagnostics, Name second, Name first);

/* Reports each setting that is given twice, or is not among `known` (NULL allows any). */
void check_setting_names(Diagnostics *diagnostics, const SettingList *settings,
                         const char *const *known);

/* These return NULL, or false, for a setting that is not there. */
const Setting *find_setting(const SettingList *settings, const char *name);
const Expr *setting_value(Diagnostics *diagnostics, const SettingList *settings, const char *name);
bool setting_flag(Diagnostics *diagnostics, const SettingList *settings, const char *name);

/* The same, but a missing one is a fault of `owner`. */
const Expr *required_setting(Diagnostics *diagnostics, const SettingList *settings,
                             const char *name, Name owner);

/* Each accepts NULL for a value whose absence has been dealt with. */
int64_t read_integer(Diagnostics *diagnostics, const Expr *value, int64_t least, int64_t most);
double read_real(Diagnostics *diagnostics, const Expr *value);
bool read_truth(Diagnostics *diagnostics, const Expr *value);
ExprList setting_elements(Diagnostics *diagnostics, const Expr *list);

#endif

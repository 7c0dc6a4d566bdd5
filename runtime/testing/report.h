/* A session's results, for people and for CI. Whatever a test is called, its name stays text. */
#ifndef SOLDER_TESTING_REPORT_H
#define SOLDER_TESTING_REPORT_H

#include "runtime/testing/session.h"

size_t solder_count_failures(const solder_session *session);

/* Puts `margin` before each line of a text. */
void solder_print_lines(FILE *out, const char *margin, const char *text);

/* The failures, or with `all` a line for every test. */
void solder_print_results(const solder_session *session, FILE *out, bool all);
void solder_print_totals(const solder_session *session, FILE *out, const char *margin);

void solder_print_tap(const solder_session *session, FILE *out);

/* The file appears whole or not at all. On failure returns false and sets errno. */
bool solder_write_junit(const solder_session *session, const char *path);

#endif

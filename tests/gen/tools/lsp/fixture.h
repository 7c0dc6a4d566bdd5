/* A session is written out whole, and its answers are read after the server has left. */
#ifndef TESTS_GEN_TOOLS_LSP_FIXTURE_H
#define TESTS_GEN_TOOLS_LSP_FIXTURE_H

#include "tests/support/command.h"

#include <jansson.h>

#define CURSOR "‸"

/* In the test's own folder. */
const char *uri_of(const char *name);

/* Each of these returns one message with its header. */
const char *framed(const char *body);
const char *opened(const char *name, const char *text);
const char *changed(const char *name, const char *text);
const char *saved(const char *name);
const char *closed(const char *name);
const char *asked(const char *method, const char *name, int line, int character);

/* Sends the messages between `initialize` and `shutdown`, and returns what came back in between,
 * as compact JSON with a line for each message. */
const char *answers_to(const char *messages);

/* The answer to a request at the CURSOR in an ASCII text. */
const char *answer_at(const char *method, const char *marked);

const char *last_line(const char *lines);

/* As the server writes a range within one line. */
const char *range(int line, int from, int to);

#endif

/* Messages about tests. */
#ifndef SOLDER_TESTING_TEXT_H
#define SOLDER_TESTING_TEXT_H

#include "runtime/base/error.h"

#include <solder/graph.h>

/* Zero it. It fits Check's limit on a message; what does not fit is dropped. */
typedef struct {
    char at[3000];
    size_t length;
} Text;

void solder_say(Text *text, const char *format, ...) SOLDER_PRINTF(2, 3);

/* "n (rms_norm)", or "tensor 3 (rms_norm)" if it has no name. */
void solder_say_tensor(Text *text, const solder_graph *graph, solder_id tensor);

#endif

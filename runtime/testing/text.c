#include "runtime/testing/text.h"

#include "runtime/graph/graph.h"

#include <stdarg.h>
#include <stdio.h>

void solder_say(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->at + text->length, sizeof text->at - text->length, format, arguments);
    va_end(arguments);
    text->length += strlen(text->at + text->length);
}

void solder_say_tensor(Text *text, const solder_graph *graph, solder_id tensor)
{
    const TensorDetails *details = &graph->details.at[tensor];
    if (*details->name)
        solder_say(text, "%s", details->name);
    else
        solder_say(text, "tensor %d", tensor);
    if (graph->tensors.at[tensor].op != SOLDER_OP_LEAF)
        solder_say(text, " (%s)", details->op_name);
}

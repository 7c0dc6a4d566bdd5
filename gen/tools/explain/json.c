/* An answer, for programs. gen/cli/README.md lists the keys. */
#include "gen/tools/explain/answer.h"
#include "gen/tools/plan/phrases.h"
#include "runtime/json/writer.h"

#include <inttypes.h>

static void put_text(FILE *stream, const char *key, const char *text)
{
    fprintf(stream, ",\"%s\":", key);
    if (text)
        solder_json_put_string(stream, text);
    else
        fputs("null", stream);
}

static void put_id(FILE *stream, const char *key, solder_id id)
{
    if (id == SOLDER_NONE)
        put_text(stream, key, NULL);
    else
        fprintf(stream, ",\"%s\":%d", key, id);
}

static void put_ids(FILE *stream, const char *key, const solder_id *ids, size_t count)
{
    fprintf(stream, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%d", solder_json_comma(i), ids[i]);
    fputc(']', stream);
}

static void put_values(FILE *stream, const solder_event *event)
{
    fputs(",\"values\":{", stream);
    for (size_t i = 0, written = 0; i < event->value_count; i++)
        if (event->values[i] != SOLDER_NONE)
            fprintf(stream, "%s\"%s\":%d", solder_json_comma(written++), event->names[i],
                    event->values[i]);
    fputc('}', stream);
}

static void put_witness(FILE *stream, const solder_event *event)
{
    put_text(stream, "guard", solder_guard_name(event->guard));
    put_id(stream, "witness", event->witness);
    if (event->end_byte > event->first_byte)
        fprintf(stream, ",\"bytes\":[%" PRId64 ",%" PRId64 "]", event->first_byte, event->end_byte);
    if (event->cycle_length > 0)
        put_ids(stream, "cycle", event->cycle, event->cycle_length);
}

static void put_entry(FILE *stream, const Entry *entry)
{
    const solder_event *event = entry->events.at[0];
    const bool missed = event->outcome == SOLDER_MISSED;
    const Position at = span_position(entry->reason.span);
    fprintf(stream, "{\"outcome\":\"%s\",\"count\":%zu", missed ? "missed" : "refused",
            entry->events.count);
    if (!missed)
        put_witness(stream, event);
    put_id(stream, "node", event->node);
    put_text(stream, "file", entry->reason.span.source->path);
    fprintf(stream, ",\"line\":%u,\"column\":%u", at.line, at.column);
    put_text(stream, "why", entry->reason.text);
    put_text(stream, "mend", entry->reason.advice);
    put_ids(stream, "covers", event->covers, event->cover_count);
    put_values(stream, event);
    fputs(",\"places\":[", stream);
    for (size_t i = 0; i < entry->events.count; i++)
        fprintf(stream, "%s%d", solder_json_comma(i), event_place(entry->events.at[i]));
    fputs("]}", stream);
}

static void put_verdict(FILE *stream, const Verdict *verdict)
{
    fprintf(stream, "{\"rule\":\"%s\",\"fired\":%zu,\"refused\":%zu",
            verdict->rule->syntax->name.text, verdict->fired, verdict->refused);
    put_text(stream, "remark", verdict->remark);
    fputs(",\"entries\":[", stream);
    for (size_t i = 0; i < verdict->entries.count; i++) {
        fputs(solder_json_new_line(i), stream);
        put_entry(stream, &verdict->entries.at[i]);
    }
    fputs("]}", stream);
}

void print_answer_as_json(FILE *stream, const Answer *answer)
{
    const Outcomes *outcomes = answer->outcomes;
    const solder_id node = answer->question.node;
    fputs("{\"format\":\"solder-explanation\",\"version\":1", stream);
    put_text(stream, "graph", solder_graph_name(outcomes->graph));
    if (node != SOLDER_NONE) {
        const solder_event *owner = outcomes->owners[node];
        put_id(stream, "node", node);
        put_text(stream, "fused_by",
                 owner ? solder_rules_name(outcomes->rules, owner->rule) : NULL);
    }
    fputs(",\"rules\":[", stream);
    for (size_t i = 0; i < answer->verdicts.count; i++) {
        fputs(solder_json_new_line(i), stream);
        put_verdict(stream, &answer->verdicts.at[i]);
    }
    fputs("]}\n", stream);
}

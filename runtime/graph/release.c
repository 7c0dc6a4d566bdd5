/* What an op table knows of its host's releases. */
#include "runtime/graph/release.h"

#include "runtime/base/error.h"
#include "runtime/graph/graph.h"

#include <stdio.h>

ReleaseText solder_release_text(uint32_t release)
{
    ReleaseText name;
    snprintf(name.text, sizeof name.text, "%u.%u.%u", release >> 20, release >> 10 & 1023U,
             release & 1023U);
    return name;
}

const solder_history *solder_dialect_history(const solder_dialect *dialect)
{
    const size_t count = dialect->op_count;
    if (count == 0 || !(dialect->ops[count - 1].flags & SOLDER_OP_PRECEDES_HISTORY))
        return NULL;
    return (const void *)dialect->ops[count].name;
}

bool solder_release_has_node(const solder_dialect *dialect, uint32_t release, solder_op op,
                             const solder_id *src, size_t src_count)
{
    const solder_history *history = solder_dialect_history(dialect);
    if (!history || op < SOLDER_OP_FIRST)
        return true;
    const solder_op_history *own = &history->ops[op - SOLDER_OP_FIRST];
    release = release ? release : dialect->release;
    for (uint32_t i = 0; i < own->change_count; i++) {
        const solder_change *change = &history->changes[own->first_change + i];
        if (change->kind == SOLDER_CHANGE_OPERAND && change->slot < src_count &&
            src[change->slot] != SOLDER_NONE && !solder_releases_include(change->releases, release))
            return false;
    }
    return solder_releases_include(own->releases, release);
}

solder_release_standing solder_dialect_check_release(const solder_dialect *dialect,
                                                     uint32_t release, solder_error *why)
{
    const solder_history *history = solder_dialect_history(dialect);
    release = release ? release : dialect->release;
    if (history && release < history->oldest) {
        solder_fail(why, SOLDER_MISMATCH, "%s %s is too old: the op table starts at %s",
                    dialect->name, solder_release_text(release).text,
                    solder_release_text(history->oldest).text);
        return SOLDER_RELEASE_TOO_OLD;
    }
    if (history && history->newest && release > history->newest) {
        solder_fail(why, SOLDER_MISMATCH,
                    "%s %s is newer than the op table, which ends at %s; an op may have changed "
                    "its meaning",
                    dialect->name, solder_release_text(release).text,
                    solder_release_text(history->newest).text);
        return SOLDER_RELEASE_NEWER;
    }
    return SOLDER_RELEASE_KNOWN;
}

bool solder_dialect_has_skip_flag(const solder_dialect *dialect, uint32_t release)
{
    const solder_history *history = solder_dialect_history(dialect);
    return !history || (release ? release : dialect->release) >= history->skip_since;
}

/* ---- The releases that agree on a graph ---- */

typedef struct {
    const solder_graph *graph;
    uint32_t wanted;
    solder_release_range range;
    solder_id at; /* the tensor under review */
    char cause[160];
} ReleaseCheck;

/* Returns whether this is the first limit to shut out the wanted release. */
static bool narrow(ReleaseCheck *s, solder_releases releases)
{
    if (releases.since > s->range.since)
        s->range.since = releases.since;
    if (releases.until && (!s->range.until || releases.until < s->range.until))
        s->range.until = releases.until;
    if (s->range.tensor != SOLDER_NONE || solder_releases_include(releases, s->wanted))
        return false;
    s->range.tensor = s->at;
    return true;
}

static void require(ReleaseCheck *s, solder_releases releases, const char *kind, const char *name)
{
    if (!narrow(s, releases))
        return;
    const bool early = s->wanted < releases.since;
    snprintf(s->cause, sizeof s->cause, "%s %.64s, which %s in %s", kind, name,
             early ? "came" : "went",
             solder_release_text(early ? releases.since : releases.until).text);
}

/* Only releases on the graph's own side of a boundary agree with it. */
static void stay_beside(ReleaseCheck *s, uint32_t boundary, const char *kind, const char *name)
{
    const bool after = s->graph->release >= boundary;
    if (boundary && narrow(s, (solder_releases){after ? boundary : 0, after ? 0 : boundary}))
        snprintf(s->cause, sizeof s->cause, "%s %.64s, which is read differently from %s on", kind,
                 name, solder_release_text(boundary).text);
}

static void stay_put(ReleaseCheck *s, const char *kind, const char *name)
{
    const uint32_t own = s->graph->release;
    if (narrow(s, (solder_releases){own, own + 1}))
        snprintf(s->cause, sizeof s->cause, "%s %.64s, which the op table does not know", kind,
                 name);
}

static void survey_change(ReleaseCheck *s, const solder_tensor *node, const solder_change *change)
{
    const bool holds = solder_param_int(node, change->slot) == change->bits;
    if (change->kind == SOLDER_CHANGE_MEANING) {
        stay_beside(s, change->releases.since, "the op", change->name);
    } else if (change->kind == SOLDER_CHANGE_OPERAND) {
        if (change->slot < node->src_count && node->src[change->slot] != SOLDER_NONE)
            require(s, change->releases, "the operand", change->name);
    } else if (change->kind == SOLDER_CHANGE_VALUE ? holds : !holds) {
        const char *kind = change->kind == SOLDER_CHANGE_VALUE ? "the value" : "the attribute";
        stay_beside(s, change->releases.since, kind, change->name);
        stay_beside(s, change->releases.until, kind, change->name);
    }
}

static void survey_tensor(ReleaseCheck *s, const solder_history *history)
{
    const solder_tensor *tensor = &s->graph->tensors.at[s->at];
    const TensorDetails *details = &s->graph->details.at[s->at];
    if (tensor->type == SOLDER_TYPE_UNKNOWN)
        stay_put(s, "the type", details->type->name);
    else
        require(s, history->types[tensor->type], "the type", details->type->name);
    if (!(tensor->flags & SOLDER_COMPUTES))
        return;
    if (tensor->op == SOLDER_OP_UNKNOWN) {
        stay_put(s, "the op", details->op_name);
        return;
    }
    const solder_op_history *op = &history->ops[tensor->op - SOLDER_OP_FIRST];
    require(s, op->releases, "the op", details->op_name);
    if (tensor->param_mask & ~op->slots)
        stay_put(s, "a param of", details->op_name);
    for (uint32_t i = 0; i < op->change_count; i++)
        survey_change(s, tensor, &history->changes[op->first_change + i]);
}

static void spell_range(const solder_release_range *range, char *text, size_t size)
{
    const ReleaseText since = solder_release_text(range->since);
    if (range->until == range->since + 1)
        snprintf(text, size, "%s", since.text);
    else if (range->until)
        snprintf(text, size, "%s or later, but before %s", since.text,
                 solder_release_text(range->until).text);
    else
        snprintf(text, size, "%s or later", since.text);
}

static solder_status report_mismatch(const ReleaseCheck *s, solder_error *error)
{
    const solder_graph *graph = s->graph;
    const solder_id id = s->range.tensor;
    if (id == SOLDER_NONE) {
        solder_dialect_check_release(graph->dialect, s->wanted, error);
        return SOLDER_MISMATCH;
    }
    char needed[64];
    spell_range(&s->range, needed, sizeof needed);
    return solder_fail(error, SOLDER_MISMATCH,
                       "the graph needs %s %s, not %s: tensor %d (%.64s) has %s",
                       graph->dialect->name, needed, solder_release_text(s->wanted).text, id,
                       graph->details.at[id].name, s->cause);
}

solder_status solder_graph_check_release(const solder_graph *graph, uint32_t release,
                                         solder_release_range *range, solder_error *error)
{
    const solder_history *history = solder_dialect_history(graph->dialect);
    ReleaseCheck s = {.graph = graph,
                      .wanted = release ? release : graph->dialect->release,
                      .range = {.since = history ? history->oldest : 0, .tensor = SOLDER_NONE}};
    for (; history && (uint32_t)s.at < graph->tensors.count; s.at++)
        survey_tensor(&s, history);
    if (s.range.until && s.range.until <= s.range.since)
        s.range = (solder_release_range){graph->release, graph->release + 1, s.range.tensor};

    /* A build between two releases gives the number of the first and has parts of the second. */
    const bool agrees =
        s.wanted == graph->release ||
        solder_releases_include((solder_releases){s.range.since, s.range.until}, s.wanted);
    if (agrees)
        s.range.tensor = SOLDER_NONE;
    if (range)
        *range = s.range;
    return agrees ? SOLDER_OK : report_mismatch(&s, error);
}

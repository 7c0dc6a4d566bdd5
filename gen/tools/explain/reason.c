#include "gen/tools/explain/reason.h"

#include "gen/tools/explain/scene.h"

Reason find_reason(const Generated *generated, const Outcomes *outcomes, const solder_event *event)
{
    const SiteList *sites = &generated->sites[event->rule];
    const bool has_site = event->site >= 0 && (size_t)event->site < sites->count;
    const Scene scene = {.arena = outcomes->arena,
                         .graph = outcomes->graph,
                         .outcomes = outcomes,
                         .program = generated->program,
                         .rule = generated->program->rules.at[event->rule],
                         .site = has_site ? &sites->at[event->site] : NULL,
                         .event = event};
    const bool missed = event->outcome == SOLDER_MISSED;
    Reason reason = missed                                ? miss_reason(&scene)
                    : event->guard == SOLDER_GUARD_DOMAIN ? domain_reason(&scene)
                                                          : refusal_reason(&scene);
    if (!reason.span.source)
        reason.span = scene.site ? scene.site->span : scene.rule->syntax->name.span;
    reason.kind = SAY(&scene, "%zu %s %u %s %s", event->rule,
                      missed ? "miss" : solder_guard_name(event->guard), reason.span.start,
                      reason.kind ? reason.kind : "", reason.advice ? reason.advice : "");
    return reason;
}

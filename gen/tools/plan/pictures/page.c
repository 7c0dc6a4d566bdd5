#include "gen/tools/plan/pictures/page.h"

#include "gen/tools/plan/phrases.h"
#include "gen/tools/plan/pictures/code.h"
#include "gen/tools/plan/pictures/leftovers.h"
#include "gen/tools/plan/pictures/markup.h"
#include "gen/tools/plan/pictures/neighborhood.h"
#include "gen/tools/plan/pictures/outline.h"
#include "gen/tools/plan/pictures/survey.h"

#include <string.h>

/* page.css, which the build embeds. */
extern const unsigned char PAGE_STYLE[];

enum { TITLE_WIDTH = 120, OPEN_KINDS = 4, MOST_KINDS = 100, MOST_PASSAGES = 2000 };

typedef struct {
    Writer *writer;
    const Library *library;
    const Generated *generated;
    const PlanIndex *index;
    const RuleSurvey *rules;
    size_t rule_count, active_count; /* the active ones fired or were refused */
} Page;

#define ESCAPED(page, text) escaped((page)->writer->arena, text)

static void write_head(const Page *page)
{
    const char *name = solder_graph_name(page->index->graph);
    name = *name ? ESCAPED(page, clipped(page->writer->arena, name, TITLE_WIDTH)) : "A graph";
    write_markup(page->writer,
                 "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
                 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
                 "<meta http-equiv=\"Content-Security-Policy\" "
                 "content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
                 "<title>%s: Solder plan</title>\n<style>\n%s</style>\n</head>\n<body>\n"
                 "<h1>%s</h1>\n<p class=\"note\">Planned by Solder%s%s.</p>\n",
                 name, (const char *)PAGE_STYLE, name,
                 solder_plan_is_placed(page->index->plan) ? " at the host's addresses" : "",
                 solder_graph_compute_count(page->index->graph) ? ", and verified" : "");
}

static void write_total(const Page *page, size_t count, const char *noun, const char *rest)
{
    write_markup(page->writer, "<li><b>%zu</b> %s%s%s</li>\n", count, noun, plural(count), rest);
}

static void write_totals(const Page *page)
{
    const PlanIndex *index = page->index;
    const size_t tensors = solder_graph_count(index->graph);
    size_t groups = 0, unstored = 0;
    for (size_t i = 0; i < page->active_count; i++)
        groups += page->rules[i].fired;
    for (size_t id = 0; id < tensors; id++)
        unstored += (index->tensors[id].flags & SOLDER_COMPUTES) && !index->nodes[id].stored;

    write_raw(page->writer, "<ul class=\"totals\">\n");
    write_total(page, tensors, "tensor", "");
    write_total(page, solder_graph_compute_count(index->graph), "compute node", "");
    write_total(page, solder_plan_count(index->plan), "command", " left");
    write_total(page, groups, "fused group", "");
    write_total(page, unstored, "value", " fused away");
    write_raw(page->writer, "</ul>\n");
}

static void write_rule_link(const Page *page, const char *rule)
{
    rule = ESCAPED(page, rule);
    write_markup(page->writer, "<a href=\"#rule-%s\">%s</a>", rule, rule);
}

static void write_table_row(const Page *page, const RuleSurvey *rule)
{
    Writer *writer = page->writer;
    write_raw(writer, "<tr><td>");
    write_rule_link(page, rule->name);
    write_markup(writer, "</td><td>%zu</td><td>%zu</td><td>%zu</td><td>", rule->fired, rule->nodes,
                 rule->commands);
    for (solder_guard guard = 0; guard < SOLDER_GUARD_COUNT; guard++)
        if (rule->refused_by[guard] > 0)
            write_markup(writer, "<span class=\"guard %s\">%zu %s</span> ",
                         solder_guard_name(guard), rule->refused_by[guard],
                         solder_guard_name(guard));
    write_raw(writer, "</td></tr>\n");
}

static void write_table(const Page *page)
{
    if (page->active_count == 0) {
        write_raw(page->writer, "<p>No rule fired.</p>\n");
        return;
    }
    write_raw(page->writer, "<div class=\"scroll\"><table>\n<tr><th>Rule</th><th>Fired</th>"
                            "<th>Nodes</th><th>Commands</th><th>Refused</th></tr>\n");
    for (size_t i = 0; i < page->active_count; i++)
        write_table_row(page, &page->rules[i]);
    write_raw(page->writer, "</table></div>\n");
}

static void write_group_name(const Page *page, size_t group)
{
    size_t count;
    const solder_id *covers = solder_plan_group_covers(page->index->plan, group, &count);
    const char *rule = solder_plan_group_rule(page->index->plan, group);
    write_markup(page->writer, "<li title=\"%s\">",
                 ESCAPED(page, plan_index_name(page->index, covers[count - 1])));
    if (rule)
        write_rule_link(page, rule);
    else
        write_raw(page->writer, ESCAPED(page, plan_index_op(page->index, covers[0])));
    write_raw(page->writer, "</li>\n");
}

static void write_passages(const Page *page, const PassageList *passages)
{
    write_raw(page->writer, "<ol class=\"outline\">\n");
    for (size_t i = 0; i < passages->count && i < MOST_PASSAGES; i++) {
        const Passage *passage = &passages->at[i];
        if (passage->times == 1) {
            write_group_name(page, passage->first);
            continue;
        }
        write_markup(page->writer, "<li class=\"repeat\"><b>%zu times</b>\n", passage->times);
        write_passages(page, &passage->body);
        write_raw(page->writer, "</li>\n");
    }
    if (passages->count > MOST_PASSAGES)
        write_markup(page->writer, "<li>and %zu more</li>\n", passages->count - MOST_PASSAGES);
    write_raw(page->writer, "</ol>\n");
}

static void write_outline(const Page *page)
{
    const Outline outline = outline_of(page->index);
    write_raw(page->writer,
              "<h2>The plan, in order</h2>\n"
              "<p class=\"note\">Fused groups are links. The rest run unfused.</p>\n");
    write_passages(page, &outline.passages);
}

static void write_leftover(const Page *page, const Leftover *left)
{
    Writer *writer = page->writer;
    write_markup(writer, "<details class=\"left\"><summary><b>%s</b> %s</summary>\n<dl>\n",
                 times(writer->arena, left->times), ESCAPED(page, left->heading));
    for (size_t i = 0; i < left->rows.count; i++) {
        const LeftoverRow *row = &left->rows.at[i];
        write_markup(writer, "<dt>%s</dt><dd>%s", ESCAPED(page, row->label),
                     ESCAPED(page, row->text));
        if (row->neighbor != SOLDER_NONE)
            write_markup(writer, " <code>solder suggest GRAPH --nodes %d,%d</code>", left->node,
                         row->neighbor);
        write_raw(writer, "</dd>\n");
    }
    write_raw(writer, "</dl></details>\n");
}

static void write_leftovers(const Page *page)
{
    const LeftoverList all = list_leftovers(page->index, page->generated->program->table);
    if (all.count > 0)
        write_raw(
            page->writer,
            "<h2>What is left</h2>\n<p class=\"note\">The unfused nodes, with one for all the "
            "layers that repeat. The command beside a neighbor drafts a rule that joins the "
            "two.</p>\n");
    for (size_t i = 0; i < all.count && i < MOST_PASSAGES; i++)
        write_leftover(page, &all.at[i]);
    if (all.count > MOST_PASSAGES)
        write_markup(page->writer, "<p class=\"note\">The last %zu are left out.</p>\n",
                     all.count - MOST_PASSAGES);
}

static void write_drawing(const Page *page, const Kind *kind)
{
    Writer *writer = page->writer;
    const Rule *rule = page->generated->program->rules.at[kind->first->rule];
    Diagram diagram = neighborhood_of(page->index, rule, kind->first);
    diagram_lay_out(writer->arena, &diagram);
    write_markup(writer, "<figure><figcaption><b>%s</b>%s</figcaption><div class=\"scroll\">\n",
                 times(writer->arena, kind->count), kind->count > 1 ? ", first here" : "");
    write_svg(writer, &diagram, "a fused group, with its inputs and its readers");
    write_raw(writer, "</div></figure>\n");
}

/* Escapes advice, and turns its `quotes` of the language into <code>. */
static const char *with_code(Arena *arena, const char *advice)
{
    const char *text = escaped(arena, advice);
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));)
        text = arena_format(arena, "%.*s<code>%.*s</code>%s", (int)(open - text), text,
                            (int)(close - open - 1), open + 1, close + 1);
    return text;
}

static void write_refusal(const Page *page, const Kind *kind)
{
    Writer *writer = page->writer;
    const char *guard = solder_guard_name(kind->first->guard);
    write_markup(writer,
                 "<div class=\"refusal\"><p><span class=\"guard %s\">%s</span> <b>Refused %s:</b> "
                 "%s</p>\n",
                 guard, guard, times(writer->arena, kind->count), ESCAPED(page, kind->reason.text));
    write_marked_line(writer, kind->reason.span);
    if (kind->reason.advice)
        write_markup(writer, "<p><b>To mend it:</b> %s</p>\n",
                     with_code(writer->arena, kind->reason.advice));
    write_raw(writer, "</div>\n");
}

/* The rarer kinds are folded away, and past a limit only counted. */
static void write_kinds(const Page *page, const KindList *kinds, const char *noun,
                        void (*write_kind)(const Page *, const Kind *))
{
    Writer *writer = page->writer;
    const size_t shown = kinds->count < MOST_KINDS ? kinds->count : MOST_KINDS;
    write_raw(writer, "<div class=\"kinds\">\n");
    for (size_t i = 0; i < shown; i++) {
        if (i == OPEN_KINDS)
            write_markup(writer,
                         "</div>\n<details><summary>%zu more kind%s of %s</summary>\n"
                         "<div class=\"kinds\">\n",
                         kinds->count - i, plural(kinds->count - i), noun);
        write_kind(page, &kinds->at[i]);
    }
    write_raw(writer, "</div>\n");
    if (shown < kinds->count)
        write_markup(writer, "<p class=\"note\">The last %zu are left out.</p>\n",
                     kinds->count - shown);
    if (shown > OPEN_KINDS)
        write_raw(writer, "</details>\n");
}

static void write_active_rule(const Page *page, const RuleSurvey *rule)
{
    Writer *writer = page->writer;
    const char *name = ESCAPED(page, rule->name);
    write_markup(writer, "<section id=\"rule-%s\">\n<h3>%s <small>", name, name);
    if (rule->fired > 0)
        write_markup(writer, "fired %s", times(writer->arena, rule->fired));
    if (rule->refused > 0)
        write_markup(writer, "%srefused %s", rule->fired > 0 ? ", " : "",
                     times(writer->arena, rule->refused));
    write_markup(writer, "</small></h3>\n<details%s><summary>Source and generated C</summary>\n",
                 rule->fired > 0 ? " open=\"\"" : "");
    write_rule_code(writer, page->library, page->generated, rule->rule);
    write_raw(writer, "</details>\n");
    write_kinds(page, &rule->groups, "group", write_drawing);
    write_kinds(page, &rule->refusals, "refusal", write_refusal);
    write_raw(writer, "</section>\n");
}

static void write_active_rules(const Page *page)
{
    if (page->active_count == 0)
        return;
    write_raw(page->writer, "<h2>Rules</h2>\n<ul class=\"legend\">\n"
                            "<li class=\"stored\">covered and stored</li>\n"
                            "<li class=\"fused\">covered and fused away</li>\n"
                            "<li class=\"view\">view</li>\n"
                            "<li class=\"outside\">outside the group</li>\n"
                            "<li class=\"leaf\">weight, input, cache or output</li>\n</ul>\n");
    for (size_t i = 0; i < page->active_count; i++)
        write_active_rule(page, &page->rules[i]);
}

static void write_idle_rules(const Page *page)
{
    if (page->active_count < page->rule_count)
        write_raw(page->writer,
                  "<h2>Rules that neither fired nor were refused</h2>\n<p class=\"note\">"
                  "<code>solder explain GRAPH --rule NAME</code> shows how near one came.</p>\n");
    for (size_t i = page->active_count; i < page->rule_count; i++) {
        const char *name = ESCAPED(page, page->rules[i].name);
        write_markup(page->writer, "<details class=\"idle\" id=\"rule-%s\"><summary>%s</summary>\n",
                     name, name);
        write_rule_code(page->writer, page->library, page->generated, page->rules[i].rule);
        write_raw(page->writer, "</details>\n");
    }
}

const char *plan_as_page(const Library *library, const Generated *generated,
                         const Outcomes *outcomes, const solder_plan *plan)
{
    Writer writer = {.arena = outcomes->arena};
    const PlanIndex *index = plan_index_new(outcomes->arena, plan);
    Page page = {.writer = &writer,
                 .library = library,
                 .generated = generated,
                 .index = index,
                 .rules = survey_rules(index, generated, outcomes),
                 .rule_count = solder_rules_count(outcomes->rules)};
    for (size_t i = 0; i < page.rule_count; i++)
        page.active_count += page.rules[i].fired + page.rules[i].refused > 0;

    write_head(&page);
    write_totals(&page);
    write_table(&page);
    write_outline(&page);
    write_leftovers(&page);
    write_active_rules(&page);
    write_idle_rules(&page);
    write_raw(&writer, "</body>\n</html>\n");
    return writer_text(&writer);
}

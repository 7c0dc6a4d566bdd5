#include "gen/tools/plan/pictures/dot.h"

#include "gen/tools/plan/phrases.h"
#include "gen/tools/plan/pictures/arrows.h"
#include "gen/tools/plan/pictures/markup.h"

enum { TITLE_WIDTH = 80 };

/* Graphviz expands \N and its kin even in an HTML-like label, so backslashes are doubled. */
static const char *label(Arena *arena, const char *text)
{
    Writer doubled = {.arena = arena};
    for (text = escaped(arena, text); *text; text++)
        write_raw(&doubled, *text == '\\' ? "\\\\" : (const char[]){*text, 0});
    return writer_text(&doubled);
}

static void write_row(Writer *writer, const PlanIndex *index, solder_id node)
{
    const char *cells[] = {plan_index_op(index, node), plan_index_shape(index, node),
                           plan_index_name(index, node)};
    const bool stored = index->nodes[node].stored;
    write_raw(writer, "        <tr>");
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        write_markup(writer, "<td align=\"left\">%s%s%s</td>",
                     stored ? "" : "<font color=\"#6b7686\"><i>", label(index->arena, cells[i]),
                     stored ? "" : "</i></font>");
    write_raw(writer, "</tr>\n");
}

static void write_group(Writer *writer, const PlanIndex *index, size_t group)
{
    const char *rule = solder_plan_group_rule(index->plan, group);
    write_markup(writer,
                 "    g%zu [label=<<table cellborder=\"0\" cellspacing=\"0\" cellpadding=\"3\" "
                 "color=\"%s\" bgcolor=\"%s\">\n",
                 group, rule ? "#1f5fbf" : "#8a94a3", rule ? "#eaf2ff" : "white");
    if (rule)
        write_markup(writer,
                     "        <tr><td colspan=\"3\" bgcolor=\"#1f5fbf\"><font color=\"white\">"
                     "<b>%s</b></font></td></tr>\n",
                     label(index->arena, clipped(index->arena, rule, TITLE_WIDTH)));
    size_t count;
    const solder_id *covers = solder_plan_group_covers(index->plan, group, &count);
    for (size_t i = 0; i < count; i++)
        write_row(writer, index, covers[i]);
    write_raw(writer, "    </table>>]\n");
}

static void write_passages(Writer *writer, const PlanIndex *index, const PassageList *passages,
                           unsigned depth)
{
    for (size_t i = 0; i < passages->count; i++) {
        const Passage *passage = &passages->at[i];
        if (passage->times == 1) {
            write_group(writer, index, passage->first);
            continue;
        }
        write_markup(writer,
                     "    subgraph cluster_%zu_%u {\n    label=<<b>%zu times</b>>; labeljust=l; "
                     "fontsize=16; style=rounded; color=\"#b4690e\"; fontcolor=\"#b4690e\"\n",
                     passage->first, depth, passage->times);
        write_passages(writer, index, &passage->body, depth + 1);
        write_raw(writer, "    }\n");
    }
}

/* An arrow that leads back is written forwards and then reversed, so that ranks follow the plan. */
static void write_arrow(Writer *writer, Arrow arrow)
{
    static const char *const STYLES[] = {
        [ARROW_VALUE] = "",
        [ARROW_NEXT_ITERATION] = " [color=\"#b4690e\"]",
        [ARROW_ORDER] = " [style=dashed]",
    };
    const bool back = arrow.from > arrow.to;
    write_markup(writer, "    g%zu -> g%zu%s%s\n", back ? arrow.to : arrow.from,
                 back ? arrow.from : arrow.to, STYLES[arrow.kind], back ? " [dir=back]" : "");
}

static void write_heading(Writer *writer, const solder_plan *plan)
{
    const solder_graph *graph = solder_plan_graph(plan);
    const char *name = clipped(writer->arena, solder_graph_name(graph), TITLE_WIDTH);
    const size_t nodes = solder_graph_compute_count(graph), commands = solder_plan_count(plan);
    write_markup(writer,
                 "digraph plan {\n"
                 "    label=<%s%s%zu compute node%s, %zu command%s>\n"
                 "    labelloc=t; fontname=Helvetica; fontsize=18; ranksep=0.3; newrank=true\n"
                 "    node [shape=plain, fontname=Helvetica, fontsize=11]\n"
                 "    edge [color=\"#566070\", arrowsize=0.7]\n",
                 label(writer->arena, name), *name ? ": " : "", nodes, plural(nodes), commands,
                 plural(commands));
}

const char *plan_as_dot(Arena *arena, const solder_plan *plan)
{
    Writer writer = {.arena = arena};
    const PlanIndex *index = plan_index_new(arena, plan);
    const Outline outline = outline_of(index);
    const ArrowList arrows = arrows_of(index, &outline);
    write_heading(&writer, plan);
    write_passages(&writer, index, &outline.passages, 0);
    for (size_t i = 0; i < arrows.count; i++)
        write_arrow(&writer, arrows.at[i]);
    write_raw(&writer, "}\n");
    return writer_text(&writer);
}

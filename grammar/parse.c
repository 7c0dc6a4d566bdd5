/* Feeds tokens to the automaton, and stops at the first that does not fit. */
#include "grammar/automaton.h"
#include "grammar/vocabulary.h"

const File *parse_file(Diagnostics *diagnostics, const Source *source)
{
    Parser p = {diagnostics->arena, diagnostics, .tokens = tokenize(diagnostics, source)};
    if (p.tokens.count == 0)
        return NULL;

    Automaton *automaton = automaton_new(&p);
    int brackets = 0;
    for (size_t i = 0; i < p.tokens.count && !p.failed; i++) {
        p.token = &p.tokens.at[i];
        const int kind = token_kind_in_context(p.token);
        if (automaton_move(automaton, kind) == NO_MOVE) {
            report_unexpected(&p, automaton);
            return NULL;
        }
        brackets += token_nesting(kind);
        if (brackets > MAX_NESTING)
            report_too_deep(&p, p.token->span);
        else
            automaton_feed(automaton, kind, p.token->span);
    }
    if (p.failed)
        return NULL;

    File *file = NEW(p.arena, File);
    *file = (File){source, p.items};
    return file;
}

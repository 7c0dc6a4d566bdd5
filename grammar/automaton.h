/* The LALR(1) automaton that lemon makes from parser.y. */
#ifndef GRAMMAR_AUTOMATON_H
#define GRAMMAR_AUTOMATON_H

#include "grammar/actions.h"

typedef struct Automaton Automaton;

enum { NO_MOVE = -1 };

/* Restart it before each use. */
Automaton *automaton_new(Parser *p);
void automaton_restart(Automaton *automaton, Parser *p);

/* What the automaton would do with a token, without doing it. Two kinds of token have the same
 * move if they would mean the same here. */
int automaton_move(const Automaton *automaton, int kind);

/* The token must have a move. */
void automaton_feed(Automaton *automaton, int kind, Span span);

/* Says what could have stood in place of the current token, which has no move. */
void report_unexpected(const Parser *p, const Automaton *automaton);

/* Names the cause instead, and returns true, if it is a common mistake. `first` starts the item. */
bool report_common_mistake(const Parser *p, const Automaton *automaton, const Token *first);

#endif

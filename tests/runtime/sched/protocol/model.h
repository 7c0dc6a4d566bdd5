#ifndef TESTS_RUNTIME_SCHED_PROTOCOL_MODEL_H
#define TESTS_RUNTIME_SCHED_PROTOCOL_MODEL_H

#include "tests/runtime/sched/protocol/explorer.h"

/* The same threads over the real protocol, and over the faulty copies that suite.mk makes. */
extern const Model real_model, claim_before_lock_model, claim_after_lock_model, no_credit_model;

#endif

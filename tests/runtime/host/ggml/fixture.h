/* A ggml host for the tests: a graph under construction, and a fusion that answers to it. */
#ifndef TESTS_RUNTIME_HOST_GGML_FIXTURE_H
#define TESTS_RUNTIME_HOST_GGML_FIXTURE_H

#include "tests/runtime/host/ggml/backend.h"
#include "tests/support/allocator.h"
#include "tests/support/test.h"

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <solder/ggml.h>

typedef struct ggml_tensor Tensor;

enum { WIDTH = 64 };

typedef struct {
    struct ggml_context *context;
    struct ggml_cgraph *graph;
    ggml_backend_buffer_t buffer;                   /* after place_apart() */
    Tensor *a, *b, *w, *sum, *norm, *scaled, *last; /* after add_block() */
} Model;

Model model_new(void);
void model_free(Model *model);

Tensor *new_input(Model *model);

/* last = neg(mul(rms_norm(add(a, b)), w)), not yet in the graph. */
void add_block(Model *model);
void expand(Model *model, Tensor *result);

/* Gives every tensor of the context bytes of its own. */
void place_apart(Model *model);

/* A block, in its graph and placed apart. */
Model placed_block(void);

/* The nodes from `first` to before `end`, as a scheduler hands them to a backend. */
struct ggml_cgraph *slice_of(Model *model, int first, int end);

typedef struct {
    Ledger ledger;
    solder_ggml *fusion;
    struct ggml_cgraph *whole; /* for use counts */
    uint64_t uid;
    const Tensor *reserved;
    bool too_large;            /* what the extern `fits` denies */
    const char *declined_rule; /* whose commands its provider does not accept */
    solder_provider provider;
    int detached;
} Host;

typedef enum { NO_USE_COUNTS, USE_COUNTS } Counting;

void host_open(Host *host, Counting counting);

/* Asserts that nothing leaked. */
void host_close(Host *host);

/* Asserts that planning did not fall back and that the plan is sound, and returns the names of its
 * kernels: "add rms_mul neg". The text lasts until the next call. */
const char *planned_kernels(Host *host, struct ggml_cgraph *graph);

#endif

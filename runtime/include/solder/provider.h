/* Where kernels come from. The planner asks a provider which commands it can run, and a device then
 * has it prepare and enqueue them. */
#ifndef SOLDER_PROVIDER_H
#define SOLDER_PROVIDER_H

#include <solder/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What `prepare` settles for one command. The library sets the defaults, and may add fields. */
typedef struct solder_prepared {
    size_t size;
    void *state;            /* the provider's own, for `enqueue` and `release`; NULL by default */
    size_t blocks;          /* on a CPU: into how many to split the command; 1 by default */
    size_t temporary_bytes; /* on a CPU: of the call's `temporary`; 0 by default */
} solder_prepared;

/* One piece of work for `enqueue`. The library fills it in, and may add fields at the end. */
typedef struct solder_dispatch {
    size_t size;
    const solder_call *call;
    void *state;
    size_t block, blocks; /* on a GPU, 0 and 1 */
    const void *launch;   /* NULL on a CPU; on a GPU, what its header names */
} solder_dispatch;

typedef struct solder_provider solder_provider;

/* Zero it, set `size`, and fill in what applies. It must outlast whatever it has prepared. */
struct solder_provider {
    size_t size; /* sizeof(solder_provider) */
    void *context;
    const solder_provider *next; /* optional: asked about what this one does not accept */

    /* Whether it can run the command. It may be asked many times, and by any thread that plans.
     * The answer may depend on the command's kernel, rule, nodes and scalars, and on the windows'
     * types, sizes and strides. While a graph is being planned there are no addresses, deps or
     * host context yet, and nothing in `call` outlasts the question.
     *
     * One that has the kernel but declines this command points `*why` at a lasting phrase, such as
     * "it takes at most 8 tokens". One that lacks the kernel leaves `*why` alone. */
    bool (*accepts)(const solder_provider *self, const solder_call *call, const char **why);

    /* Optional. Called once for each command that it accepted, before any run. The windows have
     * their addresses, but no values yet. `error` is never NULL. */
    solder_status (*prepare)(const solder_provider *self, const solder_call *call,
                             solder_prepared *prepared, solder_error *error);

    /* On a CPU, computes one block, and returns 0 or an error code; blocks may run at once and in
     * any order. On a GPU, puts the command on a stream, and returns a solder_status. */
    int (*enqueue)(const solder_provider *self, const solder_dispatch *dispatch);

    /* Optional. Frees the state of a `prepare` that succeeded. */
    void (*release)(const solder_provider *self, void *state);
};

/* The first of a chain that accepts the call, or NULL. Then `*why`, unless `why` is NULL, is the
 * last reason given, or NULL if none has the kernel. */
const solder_provider *solder_provider_find(const solder_provider *first, const solder_call *call,
                                            const char **why);

/* Makes `provider`, whose `size` and `next` the caller sets, serve a table that ends in a NULL
 * name. The first row of a name is used. Its `split` is asked by `accepts` too, and 0 declines. */
void solder_provide_cpu_table(solder_provider *provider, const solder_cpu_kernel *rows);

#ifdef __cplusplus
}
#endif

#endif

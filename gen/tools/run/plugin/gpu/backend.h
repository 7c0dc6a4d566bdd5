/* What Solder keeps for one of ggml's CUDA backends. Like that, it serves one thread at a time. */
#ifndef GEN_TOOLS_RUN_PLUGIN_GPU_BACKEND_H
#define GEN_TOOLS_RUN_PLUGIN_GPU_BACKEND_H

#include "gen/tools/run/plugin/check.h"
#include "gen/tools/run/plugin/gpu/split.h"

enum { REMEMBERED_UIDS = 512, MOST_ARENAS = 6 };

typedef struct {
    uint64_t uid;
    GraphOutcome outcome; /* before planning */
} JudgedGraph;

typedef struct GpuBackend {
    struct GpuBackend *next;
    const LoadedRules *loaded;
    HandOver ggml;
    size_t number; /* among the shared state's GPUs */
    JudgedGraph judged[REMEMBERED_UIDS];

    /* Set by solder_backend_start(). */
    enum { BACKEND_IS_NEW, BACKEND_WORKS, BACKEND_FAILED } state;
    const GpuDriver *driver;
    const solder_provider *providers;
    Gpu *gpu;
    solder_ggml *fusion;

    /* Each is twice the one before, to which older recordings still refer. */
    ggml_backend_buffer_t arenas[MOST_ARENAS];
    Split *splits;
    uint64_t runs;
    int32_t next_label;
    Checker checker;

    /* How often in a row a split of this kind was planned, with no plan used twice meanwhile. */
    uint64_t changing_kind;
    unsigned changes;
} GpuBackend;

/* Returns NULL if the backend is not CUDA's, or memory runs out. It touches no GPU. */
GpuBackend *solder_backend_find(const LoadedRules *loaded, ggml_backend_t backend);

/* Returns whether graphs can be taken over. The first call finds out, and warns if not. */
bool solder_backend_start(GpuBackend *backend);

/* Forgets a backend, and has ggml free it. */
void solder_backend_free(ggml_backend_t backend, BackendFree *release);

/* Returns NULL after filling in the error. All splits share it, since they run in turn. */
char *solder_backend_arena(GpuBackend *backend, int64_t bytes, solder_error *error);

/* As the driver's `record`. */
solder_status solder_backend_record(GpuBackend *backend, Split *split, RecordingFacts *facts,
                                    solder_error *error);

/* Reports a kernel that has met a bad index. */
void solder_backend_report_fault(GpuBackend *backend);

/* Says, once in a run, that `what` is left to ggml and why. */
void solder_backend_warn(const GpuBackend *backend, const char *what, const solder_error *why);

#endif

/* The module behind `solder capture`. A file is named for its graph's digest, so processes and
 * runs that share a folder save each graph once. */
#include "gen/tools/preload/plugin/host.h"
#include "runtime/graph/graph.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <solder/ggml.h>
#include <solder/json.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

extern const solder_rules fusion_rules;

static struct {
    pthread_mutex_t lock;
    SharedState *shared;
    GgmlAbi abi;
    solder_ggml *fusion;
    Pool pool;
    VECTOR(uint64_t) seen;
} capture = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t mix(uint64_t digest, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
    return digest;
}

/* Names and addresses do not make a graph another, nor do the pointers that a custom op holds. */
static uint64_t digest_of(const solder_graph *graph)
{
    uint64_t digest = 0xcbf29ce484222325U;
    for (size_t id = 0; id < solder_graph_count(graph); id++) {
        solder_tensor_info info = {.size = sizeof info};
        solder_graph_get(graph, (solder_id)id, &info);
        digest = mix(digest, &info.type, sizeof info.type);
        if (info.type == SOLDER_TYPE_UNKNOWN)
            digest = mix(digest, info.type_name, strlen(info.type_name));
        digest = mix(digest, &info.flags, sizeof info.flags);
        digest = mix(digest, &info.base, sizeof info.base);
        digest = mix(digest, &info.offset, sizeof info.offset);
        digest = mix(digest, info.op_name, strlen(info.op_name) + 1);
        digest = mix(digest, info.ne, info.rank * sizeof *info.ne);
        digest = mix(digest, info.nb, info.rank * sizeof *info.nb);
        digest = mix(digest, info.src, info.src_count * sizeof *info.src);
        if (!strstr(info.op_name, "custom"))
            digest = mix(digest, info.params, info.param_count * sizeof *info.params);
    }
    return digest;
}

/* The number for a new file, or 0 if the folder has one with that ending. */
static unsigned long next_number(DIR *folder, const char *ending)
{
    unsigned long highest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *rest;
        const unsigned long number = strtoul(entry->d_name, &rest, 10);
        if (strcmp(rest, ending) == 0)
            return 0;
        if (number > highest && strlen(rest) == strlen(ending))
            highest = number;
    }
    return highest + 1;
}

/* On failure errno says why. */
static bool write_whole(const solder_graph *graph, const char *draft, const char *path)
{
    FILE *file = fopen(draft, "w");
    if (!file)
        return false;
    const bool written = solder_json_write_graph(file, graph, NULL) == SOLDER_OK;
    if (fclose(file) == 0 && written && rename(draft, path) == 0)
        return true;
    const int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

static void save_as(const solder_graph *graph, unsigned long number, const char *ending)
{
    SharedState *shared = capture.shared;
    char draft[PATH_MAX + 64], path[PATH_MAX + 64];
    snprintf(draft, sizeof draft, "%s/.%03lu%s", shared->folder, number, ending);
    snprintf(path, sizeof path, "%s/%03lu%s", shared->folder, number, ending);
    if (write_whole(graph, draft, path))
        shared->saved++;
    else
        print_fault(shared, "cannot write %s: %s", path, strerror(errno));
}

static void save(const solder_graph *graph, uint64_t digest)
{
    SharedState *shared = capture.shared;
    DIR *folder = opendir(shared->folder);
    if (!folder) {
        print_fault(shared, "cannot open %s: %s", shared->folder, strerror(errno));
        return;
    }
    char ending[32];
    snprintf(ending, sizeof ending, "-%016" PRIx64 ".json", digest);
    flock(dirfd(folder), LOCK_EX);
    const unsigned long number = next_number(folder, ending);
    if (number)
        save_as(graph, number, ending);
    else
        shared->saved_before++;
    closedir(folder);
}

static void save_if_new(const solder_graph *graph)
{
    const uint64_t digest = digest_of(graph);
    for (uint32_t i = 0; i < capture.seen.count; i++)
        if (capture.seen.at[i] == digest)
            return;
    if (PUSH(&capture.pool, &capture.seen, digest))
        save(graph, digest);
    else
        print_fault(capture.shared, "out of memory");
}

/* A scheduler's slices are left out, since its whole graph comes too. */
static void computed(struct ggml_cgraph *graph)
{
    if (ggml_graph_size(graph) == 0)
        return;
    pthread_mutex_lock(&capture.lock);
    solder_graph *described;
    if (solder_ggml_describe(capture.fusion, graph, program_invocation_short_name, &described) ==
        SOLDER_OK)
        save_if_new(described);
    else
        print_fault(capture.shared, "cannot save a graph: %s",
                    solder_ggml_error(capture.fusion)->message);
    solder_graph_destroy(described);
    pthread_mutex_unlock(&capture.lock);
}

static int32_t use_count(void *host, const struct ggml_cgraph *graph, int node)
{
    return solder_abi_use_count(host, graph, ggml_graph_node((struct ggml_cgraph *)graph, node));
}

static bool start(SharedState *shared)
{
    const solder_ggml_options options = {
        .size = sizeof options, .host = &capture.abi, .use_count = use_count};
    solder_error error;
    if (!solder_accept_ggml(shared, solder_rules_dialect(&fusion_rules), &capture.abi))
        return false;
    capture.shared = shared;
    capture.pool = solder_pool(NULL);
    if (solder_ggml_create(&fusion_rules, &options, &capture.fusion, &error) != SOLDER_OK)
        print_fault(shared, "%s", error.message);
    return capture.fusion != NULL;
}

const Interceptor solder_interceptor = {.start = start, .computed = computed};

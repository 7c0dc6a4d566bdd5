/* Checks the form of each tensor; solder_graph_add() checks its meaning. */
#include "runtime/graph/graph.h"
#include "runtime/json/document.h"

#include <solder/json.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Document document;
    const solder_dialect *dialect;
    solder_graph *graph;
    bool has_skipped;
    bool runs_all; /* "skip" is ignored */
} GraphFile;

/* A tensor's description, and the arrays that it points to. */
typedef struct {
    solder_tensor_info info;
    int64_t ne[SOLDER_MAX_RANK], nb[SOLDER_MAX_RANK];
    solder_id src[SOLDER_MAX_OPERANDS];
    int32_t params[SOLDER_MAX_PARAMS];
} Entry;

static bool read_op(Reader *reader, const json_t *object, const solder_dialect *dialect,
                    solder_tensor_info *info)
{
    if (!solder_json_word(reader, json_object_get(object, "op"), "op", &info->op_name))
        return false;
    info->op = solder_dialect_find_op(dialect, info->op_name);
    return true;
}

static bool read_type(Reader *reader, const json_t *object, const solder_dialect *dialect,
                      solder_tensor_info *info)
{
    if (!solder_json_word(reader, json_object_get(object, "type"), "type", &info->type_name))
        return false;
    info->type = solder_dialect_find_type(dialect, info->type_name);
    if (info->type != SOLDER_TYPE_UNKNOWN || !solder_json_optional(object, "block"))
        return true;
    int64_t block[2] = {0};
    const bool read = solder_json_sizes(reader, object, "block", 2, block);
    info->block_elements = block[0];
    info->block_bytes = block[1];
    return read;
}

static bool read_shape(Reader *reader, const json_t *object, Entry *entry)
{
    const json_t *ne = json_object_get(object, "ne");
    entry->info.rank = json_array_size(ne);
    entry->info.ne = entry->ne;
    entry->info.nb = entry->nb;
    return solder_json_list(reader, ne, "ne", 1, SOLDER_MAX_RANK) &&
           solder_json_sizes(reader, object, "ne", entry->info.rank, entry->ne) &&
           solder_json_sizes(reader, object, "nb", entry->info.rank, entry->nb);
}

static bool read_operands(Reader *reader, const json_t *object, Entry *entry)
{
    const json_t *list = solder_json_optional(object, "src");
    if (list && !solder_json_list(reader, list, "src", 0, SOLDER_MAX_OPERANDS))
        return false;
    entry->info.src = entry->src;
    entry->info.src_count = json_array_size(list);
    for (size_t i = 0; i < entry->info.src_count; i++) {
        const json_t *id = json_array_get(list, i);
        entry->src[i] = SOLDER_NONE;
        if (!json_is_null(id) && !solder_json_index(reader, id, "src", 0, &entry->src[i]))
            return false;
    }
    return true;
}

/* A slot is 32 raw bits, which a writer may have seen as signed or not. */
static bool read_params(Reader *reader, const json_t *object, Entry *entry)
{
    const json_t *list = solder_json_optional(object, "params");
    if (list && !solder_json_list(reader, list, "params", 0, SOLDER_MAX_PARAMS))
        return false;
    entry->info.params = entry->params;
    entry->info.param_count = json_array_size(list);
    for (size_t i = 0; i < entry->info.param_count; i++) {
        int64_t bits;
        if (!solder_json_integer(reader, json_array_get(list, i), "params", INT32_MIN, UINT32_MAX,
                                 &bits))
            return false;
        entry->params[i] = (int32_t)(bits > INT32_MAX ? bits - UINT32_MAX - 1 : bits);
    }
    return true;
}

/* Reads `[index, byte offset]`. */
static bool read_location(Reader *reader, const json_t *pair, const char *key, int32_t *index,
                          int64_t *offset)
{
    return solder_json_list(reader, pair, key, 2, 2) &&
           solder_json_index(reader, json_array_get(pair, 0), key, 0, index) &&
           solder_json_integer(reader, json_array_get(pair, 1), key, 0, SOLDER_MAX_BYTES, offset);
}

static bool read_storage(Reader *reader, const json_t *object, solder_tensor_info *info)
{
    const json_t *view = solder_json_optional(object, "view");
    const json_t *at = solder_json_optional(object, "at");
    const json_t *padded = solder_json_optional(object, "padded");
    info->flags |= view ? SOLDER_VIEW : at ? SOLDER_PLACED : 0;
    return (!view || read_location(reader, view, "view", &info->base, &info->offset)) &&
           (!at || read_location(reader, at, "at", &info->buffer, &info->address)) &&
           (!padded || solder_json_integer(reader, padded, "padded", 0, SOLDER_MAX_BYTES,
                                           &info->padded_bytes));
}

static bool read_flag(Reader *reader, const json_t *object, const char *key, uint32_t flag,
                      solder_tensor_info *info)
{
    bool set;
    const bool read = solder_json_flag(reader, object, key, &set);
    info->flags |= set ? flag : 0;
    return read;
}

static bool read_tensor(void *context, const json_t *object)
{
    GraphFile *file = context;
    Reader *reader = &file->document.reader;
    Entry entry = {.info.size = sizeof entry.info};
    solder_tensor_info *info = &entry.info;
    if (!solder_json_text(reader, object, "name", &info->name))
        return false;
    reader->name = info->name;
    if (!read_op(reader, object, file->dialect, info) ||
        !read_type(reader, object, file->dialect, info) || !read_shape(reader, object, &entry) ||
        !read_operands(reader, object, &entry) || !read_params(reader, object, &entry) ||
        !read_storage(reader, object, info) ||
        !read_flag(reader, object, "input", SOLDER_INPUT, info) ||
        !read_flag(reader, object, "output", SOLDER_OUTPUT, info) ||
        !read_flag(reader, object, "skip", SOLDER_SKIP, info) ||
        !read_flag(reader, object, "reserved", SOLDER_RESERVED, info))
        return false;
    if (file->runs_all)
        info->flags &= ~(uint32_t)SOLDER_SKIP;
    if (info->flags & SOLDER_SKIP)
        file->has_skipped = true;
    reader->status = solder_graph_add(file->graph, info, reader->error);
    return reader->status == SOLDER_OK;
}

/* Reads up to three numbers, as in "0.12.0". A suffix such as "-dev" is ignored. */
static bool read_release(Reader *reader, const char *text, uint32_t *release)
{
    enum { PARTS = 3, LARGEST_PART = 1023 };
    unsigned long part[PARTS] = {0};
    const char *at = text;
    for (int i = 0; i < PARTS && *at; i++) {
        char *end = NULL;
        part[i] = strtoul(at, &end, 10);
        if (*at < '0' || *at > '9' || part[i] > LARGEST_PART)
            return solder_json_fail(reader, SOLDER_INVALID,
                                    "\"dialect_version\" is \"%.64s\", not a version like 0.12.0",
                                    text);
        at = *end == '.' ? end + 1 : "";
    }
    *release = SOLDER_RELEASE(part[0], part[1], part[2]);
    return true;
}

static bool read_header(GraphFile *file, const solder_allocator *allocator)
{
    Reader *reader = &file->document.reader;
    const json_t *header = file->document.header;
    const char *name, *dialect, *version;
    uint32_t release = 0;
    if (!solder_json_text(reader, header, "name", &name) ||
        !solder_json_text(reader, header, "dialect", &dialect) ||
        !solder_json_text(reader, header, "dialect_version", &version) ||
        !read_release(reader, version, &release))
        return false;
    if (dialect[0] && strcmp(dialect, solder_dialect_name(file->dialect)) != 0)
        return solder_json_fail(reader, SOLDER_INVALID,
                                "the graph's dialect is \"%.64s\", but the op table is \"%s\"",
                                dialect, solder_dialect_name(file->dialect));
    file->graph = solder_graph_create(file->dialect, name, release, allocator);
    return file->graph || solder_json_fail_memory(reader);
}

/* A result that nothing reads is in the graph for the host's sake. */
static bool mark_last_results(GraphFile *file)
{
    solder_graph *graph = file->graph;
    const solder_tensor *tensors = graph->tensors.at;
    bool *is_used = solder_pool_zeroed(&graph->pool, graph->tensors.count, sizeof *is_used);
    if (!is_used)
        return solder_json_fail_memory(&file->document.reader);
    for (solder_id id = (solder_id)graph->tensors.count; id-- > 0;) {
        const solder_tensor *tensor = &tensors[id];
        if (!is_used[id] && tensor->bytes > 0 && tensors[tensor->base].op != SOLDER_OP_LEAF)
            solder_graph_mark_output(graph, id);
        for (uint32_t i = 0; i < tensor->src_count; i++)
            if (tensor->src[i] != SOLDER_NONE)
                is_used[tensor->src[i]] = true;
    }
    return true;
}

/* Solder used to capture every node as skipped from a host that had no flag for those that run. */
static bool read_graph(GraphFile *file, const LongList *tensors, const solder_allocator *allocator)
{
    if (!read_header(file, allocator) ||
        !solder_json_each(&file->document, tensors, read_tensor, file))
        return false;
    if (!file->has_skipped || file->graph->compute_count > 0 ||
        solder_dialect_has_skip_flag(file->dialect, file->graph->release))
        return true;
    solder_graph_destroy(file->graph);
    file->graph = NULL;
    file->runs_all = true;
    return read_header(file, allocator) &&
           solder_json_each(&file->document, tensors, read_tensor, file) && mark_last_results(file);
}

solder_status solder_json_parse_graph(const char *text, size_t length,
                                      const solder_dialect *dialect,
                                      const solder_allocator *allocator, solder_graph **graph,
                                      solder_error *error)
{
    GraphFile file = {.document.reader.error = error, .dialect = dialect};
    LongList tensors = {.key = "tensors", .noun = "tensor", .limit = SOLDER_MAX_TENSORS};
    const bool read = solder_json_open(&file.document, text, length, "solder-graph", &tensors, 1) &&
                      read_graph(&file, &tensors, allocator);
    if (!read)
        solder_graph_destroy(file.graph);
    *graph = read ? file.graph : NULL;
    return solder_json_close(&file.document);
}

solder_status solder_json_read_graph(FILE *file, const solder_dialect *dialect,
                                     const solder_allocator *allocator, solder_graph **graph,
                                     solder_error *error)
{
    Pool pool = solder_pool(allocator);
    Text text = {0};
    *graph = NULL;
    solder_status status = solder_json_load(file, &pool, &text, error);
    if (status == SOLDER_OK)
        status = solder_json_parse_graph(text.at, text.count, dialect, allocator, graph, error);
    solder_pool_release(&pool);
    return status;
}

#include "runtime/base/error.h"
#include "runtime/graph/graph.h"
#include "runtime/graph/release.h"
#include "runtime/json/writer.h"

#include <inttypes.h>
#include <solder/json.h>

/* A graph does not keep its host's buffers, so they are described by what lies in them. */
typedef struct {
    enum { WEIGHTS, STATE, COMPUTE } usage;
    int64_t size;
} Buffer;

typedef VECTOR(Buffer) Buffers;

static bool survey_buffers(const solder_graph *graph, Pool *pool, Buffers *buffers)
{
    for (uint32_t id = 0; id < graph->tensors.count; id++) {
        const solder_tensor *tensor = &graph->tensors.at[id];
        const TensorDetails *details = &graph->details.at[id];
        if ((tensor->flags & (SOLDER_PLACED | SOLDER_VIEW)) != SOLDER_PLACED)
            continue;
        while (buffers->count <= (uint32_t)details->buffer)
            if (!PUSH(pool, buffers, (Buffer){WEIGHTS, 0}))
                return false;
        Buffer *buffer = &buffers->at[details->buffer];
        if (buffer->size < details->address + details->padded_bytes)
            buffer->size = details->address + details->padded_bytes;
        if (tensor->op != SOLDER_OP_LEAF || tensor->flags & SOLDER_INPUT)
            buffer->usage = COMPUTE;
        else if (tensor->flags & SOLDER_REWRITTEN && buffer->usage == WEIGHTS)
            buffer->usage = STATE;
    }
    return true;
}

static void put_buffers(FILE *file, const Buffers *buffers)
{
    static const char *const usages[] = {"weights", "state", "compute"};
    fputs(",\n\"buffers\":[", file);
    for (uint32_t i = 0; i < buffers->count; i++)
        fprintf(file, "%s{\"usage\":\"%s\",\"size\":%" PRId64 "}", solder_json_comma(i),
                usages[buffers->at[i].usage], buffers->at[i].size);
    putc(']', file);
}

/* The op table's names are identifiers in lower case; an unknown op's is any text. */
static void put_op(FILE *file, const solder_tensor_info *info)
{
    if (info->op == SOLDER_OP_UNKNOWN) {
        solder_json_put_string(file, info->op_name);
        return;
    }
    putc('"', file);
    for (const char *c = info->op_name; *c; c++)
        putc(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c, file);
    putc('"', file);
}

static void put_operands(FILE *file, const solder_tensor_info *info)
{
    size_t count = info->src_count;
    while (count > 0 && info->src[count - 1] == SOLDER_NONE)
        count--;
    for (size_t i = 0; i < count; i++) {
        fputs(i == 0 ? ",\"src\":[" : ",", file);
        if (info->src[i] == SOLDER_NONE)
            fputs("null", file);
        else
            fprintf(file, "%d", info->src[i]);
    }
    if (count > 0)
        putc(']', file);
}

static void put_params(FILE *file, const solder_tensor_info *info)
{
    for (size_t i = 0; i < info->param_count; i++)
        fprintf(file, "%s%d", i == 0 ? ",\"params\":[" : ",", info->params[i]);
    if (info->param_count > 0)
        putc(']', file);
}

static void put_storage(FILE *file, const solder_tensor_info *info, int64_t bytes)
{
    if (info->flags & SOLDER_VIEW) {
        fprintf(file, ",\"view\":[%d,%" PRId64 "]", info->base, info->offset);
    } else if (info->flags & SOLDER_PLACED) {
        fprintf(file, ",\"at\":[%d,%" PRId64 "]", info->buffer, info->address);
        if (info->padded_bytes > bytes)
            fprintf(file, ",\"padded\":%" PRId64, info->padded_bytes);
    }
}

static void put_tensor(FILE *file, const solder_graph *graph, solder_id id)
{
    solder_tensor_info info = {.size = sizeof info};
    solder_graph_get(graph, id, &info);
    fprintf(file, "%s{\"name\":", solder_json_new_line((size_t)id));
    solder_json_put_string(file, info.name);
    fputs(",\"op\":", file);
    put_op(file, &info);
    fputs(",\"type\":", file);
    solder_json_put_string(file, info.type_name);
    if (info.type == SOLDER_TYPE_UNKNOWN)
        solder_json_put_sizes(file, "block", (int64_t[]){info.block_elements, info.block_bytes}, 2);
    solder_json_put_sizes(file, "ne", info.ne, info.rank);
    solder_json_put_sizes(file, "nb", info.nb, info.rank);
    put_operands(file, &info);
    put_params(file, &info);
    put_storage(file, &info, solder_graph_bytes(graph, id));
    fprintf(file, "%s%s%s%s}", info.flags & SOLDER_INPUT ? ",\"input\":true" : "",
            info.flags & SOLDER_OUTPUT ? ",\"output\":true" : "",
            info.flags & SOLDER_SKIP ? ",\"skip\":true" : "",
            info.flags & SOLDER_RESERVED ? ",\"reserved\":true" : "");
}

solder_status solder_json_write_graph(FILE *file, const solder_graph *graph, solder_error *error)
{
    Pool pool = solder_pool(&graph->pool.allocator);
    Buffers buffers = {0};
    if (!survey_buffers(graph, &pool, &buffers)) {
        solder_pool_release(&pool);
        return solder_fail_memory(error);
    }
    fputs("{\"format\":\"solder-graph\",\"version\":1,\"dialect\":", file);
    solder_json_put_string(file, graph->dialect->name);
    fprintf(file,
            ",\"dialect_version\":\"%s\",\"name\":", solder_release_text(graph->release).text);
    solder_json_put_string(file, graph->name);
    fputs(",\n\"tensors\":[", file);
    for (uint32_t id = 0; id < graph->tensors.count; id++)
        put_tensor(file, graph, (solder_id)id);
    fputs("\n]", file);
    put_buffers(file, &buffers);
    solder_pool_release(&pool);
    return solder_json_finish(file, error);
}

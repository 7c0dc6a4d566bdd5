#include "gen/tools/exec/cuda.h"

#include "gen/tools/compile.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define USER_TABLE "solder_cuda_kernels"

/* `header` and `source` may be NULL. */
static CompileJob job_of(Arena *arena, const GeneratedFile *header, const GeneratedFile *source)
{
    CompileJob job = {.product = PRODUCT_CUDA_MODULE};
    if (header)
        APPEND(arena, &job.texts, (TextFile){header->name, header->text});
    if (source)
        APPEND(arena, &job.texts, (TextFile){source->name, source->text});
    return job;
}

static bool add_table(Diagnostics *diagnostics, CompileJob job, const char *name,
                      CudaTables *tables)
{
    void *module = compile_and_load(diagnostics, &job);
    const solder_cuda_kernel *rows = module ? dlsym(module, name) : NULL;
    if (module && !rows) {
        report_error(diagnostics, NOWHERE, "there is no table of CUDA kernels");
        report_note(diagnostics, NOWHERE,
                    "define extern \"C\" const solder_cuda_kernel %s[], and end it with {}", name);
    }
    APPEND(diagnostics->arena, tables, rows);
    return rows;
}

static bool add_user_table(Diagnostics *diagnostics, const Generated *rules, const char *path,
                           CudaTables *tables)
{
    if (access(path, R_OK) != 0) {
        report_error(diagnostics, NOWHERE, "cannot read %s: %s", path, strerror(errno));
        return false;
    }
    CompileJob job = job_of(diagnostics->arena, &rules->header, NULL);
    APPEND(diagnostics->arena, &job.files, path);
    return add_table(diagnostics, job, USER_TABLE, tables);
}

bool compile_cuda_tables(Diagnostics *diagnostics, const Generated *rules, const char *user_file,
                         CudaTables *tables)
{
    Arena *arena = diagnostics->arena;
    const GeneratedCuda *cuda = generate_cuda(diagnostics, rules);
    const bool compiled =
        cuda && (!user_file || add_user_table(diagnostics, rules, user_file, tables)) &&
        add_table(diagnostics, job_of(arena, &rules->header, &cuda->kernels),
                  arena_format(arena, "%s_cuda_kernels", rules->prefix), tables) &&
        add_table(diagnostics, job_of(arena, NULL, &cuda->ops),
                  arena_format(arena, "%s_cuda_ops", rules->prefix), tables);
    APPEND(arena, tables, NULL);
    return compiled;
}

bool cuda_tables_name(const CudaTables *tables, const char *kernel)
{
    for (size_t i = 0; tables->at[i]; i++)
        for (const solder_cuda_kernel *row = tables->at[i]; row->name; row++)
            if (strcmp(row->name, kernel) == 0)
                return true;
    return false;
}

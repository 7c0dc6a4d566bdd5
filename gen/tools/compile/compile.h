/* Runs a compiler once for each content, compiler and set of flags. Any number of runs may share
 * the cache at once. */
#ifndef GEN_TOOLS_COMPILE_COMPILE_H
#define GEN_TOOLS_COMPILE_COMPILE_H

#include "gen/tools/system/files.h"
#include "gen/tools/system/process.h"

typedef enum {
    PRODUCT_MODULE, /* for dlopen(); it takes the runtime's solder_ symbols from the command */
    PRODUCT_PROGRAM,
    PRODUCT_COUNT
} Product;

typedef struct {
    const char *language, *suffix;
    const char *variable, *usual;           /* names the compiler; and if it does not */
    const char *quoted_folder, *preprocess; /* options */
    const char *product_flags[PRODUCT_COUNT];
} Compiler;

/* Zero it and fill in what applies. Solder's public headers are always on the include path. */
typedef struct {
    Product product;
    const Compiler *compiler; /* NULL for C, with $CC */
    TextFileList texts; /* written side by side; those with the compiler's suffix are compiled */
    WordList files;     /* sources on disk, which may include the texts */
    WordList flags;     /* "-DSOLDER_TRACE", "-O2": they follow the defaults, and so win */
    WordList libraries; /* in link order: paths such as home_path() gives, or "-lcheck" */
} CompileJob;

/* Returns the path of the product in the cache, or NULL after reporting why there is none. The
 * compiler's own messages go to standard error. */
const char *compile(Diagnostics *diagnostics, const CompileJob *job);

/* Compiles a module and returns its handle for dlsym() and dlclose(), or NULL as above. */
void *compile_and_load(Diagnostics *diagnostics, const CompileJob *job);

#endif

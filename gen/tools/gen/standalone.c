#include "gen/tools/gen/standalone.h"

#include "gen/text/digest.h"
#include "gen/text/writer.h"
#include "gen/tools/gen/declarations.h"
#include "gen/tools/gen/sources.h"

#include <inttypes.h>
#include <solder/base.h>
#include <string.h>

#define EXPORTED "solder_"

/* One of the files that are merged. */
typedef struct {
    const char *path, *text;
    DeclarationList declarations;
} Piece;

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const Generated *generated;
    LIST(Piece) pieces;
    PathList included;
    Writer writer;
    Writer private_names; /* an #undef for each that a header of the runtime has renamed */
} Merger;

static void add_piece(Merger *m, const char *path, const char *text)
{
    APPEND(m->arena, &m->pieces, (Piece){path, text, find_declarations(m->arena, text)});
}

static void add_runtime(Merger *m, bool for_ggml)
{
    PathList paths = {0};
    list_runtime(m->diagnostics, for_ggml, &paths);
    for (size_t i = 0; i < paths.count; i++)
        add_piece(m, paths.at[i], read_runtime(m->diagnostics, paths.at[i]));
}

/* ---- Includes ---- */

static void write_expanded(Merger *m, const char *text, const char *renames);

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void write_header(Merger *m, const char *name)
{
    for (size_t i = 0; i < m->included.count; i++)
        if (strcmp(m->included.at[i], name) == 0)
            return;
    APPEND(m->arena, &m->included, name);

    const char *text = read_runtime(m->diagnostics, name);
    const DeclarationList declared = find_declarations(m->arena, text);
    const bool is_public = starts_with(name, "solder/"); /* so its types keep their names */
    Writer renames = {.arena = m->arena};
    for (const Declaration *each = declared.at; each < declared.at + declared.count; each++) {
        if (!starts_with(each->name, EXPORTED) || (is_public && each->kind != DECLARES_PROTOTYPE))
            continue;
        write_raw(&renames, arena_format(m->arena, "#define %s %s_%s\n", each->name,
                                         m->generated->prefix, each->name));
        if (!is_public)
            write_line(&m->private_names, "#undef %s", each->name);
    }
    write_raw(&m->writer, arena_format(m->arena, "\n/* ======== %s ======== */\n", name));
    write_expanded(m, text, writer_text(&renames));
}

static void write_include(Merger *m, const char *line)
{
    const char *start = line + strlen("#include <");
    const char *name = arena_text(m->arena, start, strcspn(start, ">\""));
    if (starts_with(name, "solder/") || starts_with(name, "runtime/"))
        write_header(m, name);
    else if (strcmp(name, m->generated->kernels.name) == 0)
        write_line(&m->writer, "#include \"%s\"", m->generated->source.name);
    else if (strcmp(name, m->generated->header.name) != 0 || start[-1] == '<')
        write_raw(&m->writer, line);
}

/* Solder's own headers take the place of their #include lines, and `renames` follow the last. */
static void write_expanded(Merger *m, const char *text, const char *renames)
{
    for (const char *end; *text; text = end) {
        end = text + strcspn(text, "\n");
        end += *end == '\n';
        const char *line = arena_text(m->arena, text, (size_t)(end - text));
        if (!starts_with(line, "#include ")) {
            write_raw(&m->writer, line);
            continue;
        }
        write_include(m, line);
        if (!strstr(end - 1, "\n#include "))
            write_raw(&m->writer, renames);
    }
}

/* ---- Names that were private to a file ---- */

static bool declares(DeclarationList list, const char *name)
{
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.at[i].name, name) == 0)
            return true;
    return false;
}

static bool is_contested(const Merger *m, const Piece *piece, const char *name)
{
    for (const Piece *other = m->pieces.at; other < m->pieces.at + m->pieces.count; other++)
        if (other != piece && declares(other->declarations, name))
            return true;
    return false;
}

static void write_piece(Merger *m, const Piece *piece)
{
    Writer renames = {.arena = m->arena}, undoing = {.arena = m->arena};
    for (size_t i = 0; i < piece->declarations.count; i++) {
        const char *name = piece->declarations.at[i].name;
        const bool is_macro = piece->declarations.at[i].kind == DECLARES_MACRO;
        if (!is_macro && (starts_with(name, EXPORTED) || !is_contested(m, piece, name)))
            continue;
        if (!is_macro)
            write_line(&renames, "#define %s %s_%td", name, name, piece - m->pieces.at);
        write_line(&undoing, "#undef %s", name);
    }
    write_raw(&m->writer, arena_format(m->arena, "\n/* ======== %s ======== */\n", piece->path));
    write_expanded(m, piece->text, writer_text(&renames));
    write_raw(&m->writer, writer_text(&undoing));
}

/* ---- The two files ---- */

/* In a file that includes two such headers, the first one's runtime serves both sets of rules. */
static const char *merge_header(Merger *m, uint64_t digest, bool with_ggml)
{
    m->writer = (Writer){.arena = m->arena};
    write_raw(
        &m->writer,
        arena_format(
            m->arena,
            "/* Written by `solder gen --standalone`, with the runtime of Solder " SOLDER_VERSION
            ". */\n"
            "#ifndef SOLDER_STANDALONE\n"
            "#define SOLDER_STANDALONE %#" PRIx64 "\n"
            "#elif SOLDER_STANDALONE != %#" PRIx64 "\n"
            "#error \"another version of Solder is already included here\"\n"
            "#endif\n",
            digest, digest));
    write_header(m, "solder/planner.h");
    write_header(m, "solder/kernel.h");
    write_header(m, "solder/memory.h");
    if (with_ggml)
        write_header(m, "solder/ggml.h");
    write_raw(&m->writer, "\n");
    write_expanded(m, m->generated->header.text, "");
    return writer_text(&m->writer);
}

/* The kernels include their file again for each vector width. The headers of that part are not
 * seen by the rest, which so needs copies of its own. */
static void write_kernels(Merger *m)
{
    const char *text = m->generated->kernels.text;
    const char *rest = strstr(text, "\n#else\n");
    const size_t included = m->included.count;
    if (rest)
        write_expanded(m, arena_text(m->arena, text, (size_t)(rest - text)), "");
    m->included.count = included;
    write_expanded(m, rest ? rest : text, "");
}

static const char *merge_source(Merger *m, size_t runtime_pieces, uint64_t digest)
{
    m->writer = (Writer){.arena = m->arena};
    write_raw(&m->writer,
              arena_format(m->arena,
                           "/* Written by `solder gen --standalone`. Compile it as C11. */\n"
                           "#ifndef SOLDER_LANES\n"
                           "#include \"%s\"\n"
                           "#if SOLDER_STANDALONE != %#" PRIx64 "\n"
                           "#error \"the header is from another version of Solder\"\n"
                           "#endif\n"
                           "#ifdef __clang__ /* It does not know that these came from headers. */\n"
                           "#pragma clang diagnostic ignored \"-Wunused-function\"\n"
                           "#endif\n",
                           m->generated->header.name, digest));
    for (const Piece *piece = m->pieces.at; piece < m->pieces.at + runtime_pieces; piece++)
        if (piece->path[strlen(piece->path) - 1] == 'c')
            write_piece(m, piece);
    write_raw(&m->writer, writer_text(&m->private_names));
    write_raw(&m->writer, "\n/* ======== The rules ======== */\n");
    write_expanded(m, m->generated->source.text, "");
    write_raw(&m->writer, "#endif\n\n");
    write_kernels(m);
    return writer_text(&m->writer);
}

bool make_standalone(Diagnostics *diagnostics, const Generated *generated, bool with_ggml,
                     Standalone *standalone)
{
    Merger m = {diagnostics, diagnostics->arena, .generated = generated};
    m.private_names.arena = m.arena;
    const size_t errors = diagnostics->errors;
    add_runtime(&m, false);
    Digest version = EMPTY_DIGEST;
    for (size_t i = 0; i < m.pieces.count; i++)
        digest_add_text(&version, m.pieces.at[i].text);
    if (with_ggml)
        add_runtime(&m, true);

    const size_t runtime_pieces = m.pieces.count;
    add_piece(&m, generated->header.name, generated->header.text);
    add_piece(&m, generated->source.name, generated->source.text);
    add_piece(&m, generated->kernels.name, generated->kernels.text);
    standalone->header =
        (GeneratedFile){generated->header.name, merge_header(&m, version.hash, with_ggml)};
    standalone->source =
        (GeneratedFile){generated->source.name, merge_source(&m, runtime_pieces, version.hash)};
    return diagnostics->errors == errors;
}

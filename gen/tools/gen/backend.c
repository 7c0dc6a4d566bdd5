#include "gen/tools/gen/backend.h"

#include "gen/match/emit/matchers.h"
#include "gen/tools/gen/items.h"
#include "gen/tools/gen/sources.h"

#include <solder/base.h>
#include <string.h>

/* What a host may call, beside what the generated files do. */
static const char HOST_CALLS[] =
    "solder_ggml_create solder_ggml_destroy solder_ggml_enable solder_ggml_fired "
    "solder_ggml_forget "
    "solder_ggml_error solder_ggml_reorder solder_ggml_groups solder_ggml_keep_alive "
    "solder_ggml_pin_in_place solder_ggml_plan solder_ggml_attachment solder_plan_count "
    "solder_plan_at solder_plan_group_covers solder_command_kernel solder_command_group "
    "solder_command_rule solder_command_node solder_command_deps solder_command_needs_barrier "
    "solder_ggml_pin solder_command_kernel_name "
    "solder_rules_count solder_rules_name SOLDER_KERNEL_NODE";
static const char SCRATCH_CALLS[] =
    "solder_plan_arena_bytes solder_plan_scratch_offset solder_plan_scratch_bytes "
    "solder_command_binding solder_binding_tensor solder_binding_scratch solder_command_host";

typedef enum { LEFT_OUT, IN_SOURCE, IN_HEADER } Home;

typedef struct {
    SourceItem item;
    const char *path;
    Home home;
} Part;

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const char *prefix;
    Names without;   /* macros that leave a feature out */
    Names included;  /* files, and lines that include a foreign header */
    Names declared;  /* by the files so far */
    Names in_header; /* what the header declares */
    LIST(Part) parts;
} Runtime;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_c_file(const char *path)
{
    return path[strlen(path) - 1] == 'c';
}

/* ---- Reading ---- */

static const char *with_new_name(Arena *arena, const char *text, const char *old, const char *fresh)
{
    Writer renamed = {.arena = arena};
    size_t length;
    for (const char *word = text; (word = next_word(word, &length)); word += length) {
        if (length != strlen(old) || !starts_with(word, old))
            continue;
        write_raw(&renamed, arena_text(arena, text, (size_t)(word - text)));
        write_raw(&renamed, fresh);
        text = word + length;
    }
    write_raw(&renamed, text);
    return writer_text(&renamed);
}

/* A name that is private to a file gets a number if an earlier file has it too. */
static const char *with_names_of_its_own(Runtime *r, const char *text)
{
    const DeclarationList names = find_declarations(r->arena, text);
    Names seen = {.arena = r->arena};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.at[i].name;
        if (starts_with(name, "solder_") || names_claim(&seen, name) != name)
            continue;
        const char *fresh = names_claim(&r->declared, name);
        text = fresh == name ? text : with_new_name(r->arena, text, name, fresh);
    }
    return text;
}

static void add_source(Runtime *r, const char *path)
{
    if (names_claim(&r->included, path) != path)
        return;
    const char *text = read_runtime(r->diagnostics, path);
    if (is_c_file(path))
        text = with_names_of_its_own(r, text);
    const SourceItemList items = split_source(r->arena, text, &r->without);
    for (const SourceItem *item = items.at; item < items.at + items.count; item++) {
        const char *name = item->kind == SOURCE_INCLUDE ? item->text + strlen("#include <") : "";
        if (starts_with(name, "solder/") || starts_with(name, "runtime/"))
            add_source(r, arena_text(r->arena, name, strcspn(name, ">\"")));
        else
            APPEND(r->arena, &r->parts, (Part){*item, path, LEFT_OUT});
    }
}

/* The headers' names come first, so that they are the ones that stay. */
static void read_sources(Runtime *r)
{
    PathList paths = {0};
    list_runtime(r->diagnostics, false, &paths);
    list_runtime(r->diagnostics, true, &paths);
    for (size_t i = 0; i < paths.count; i++)
        if (!is_c_file(paths.at[i]))
            with_names_of_its_own(r, read_runtime(r->diagnostics, paths.at[i]));
    add_source(r, "solder/ggml.h");
    add_source(r, "solder/memory.h");
    add_source(r, "solder/shapes.h");
    for (size_t i = 0; i < paths.count; i++)
        if (is_c_file(paths.at[i]))
            add_source(r, paths.at[i]);
}

/* ---- Choosing ---- */

static void want(Names *wanted, const char *name)
{
    if (!names_contain(wanted, name))
        names_claim(wanted, name);
}

/* Each word is wanted as it is, and as PATH:WORD for what is private to that file. */
static void want_words(Runtime *r, Names *wanted, const char *path, const char *text)
{
    size_t length;
    for (const char *word = text; (word = next_word(word, &length)); word += length) {
        const char *name = arena_text(r->arena, word, length);
        want(wanted, name);
        want(wanted, arena_format(r->arena, "%s:%s", path, name));
    }
}

/* One that declares nothing, such as an #include or an assertion, always is. */
static bool is_wanted(const Runtime *r, const Part *part, const Names *wanted)
{
    for (size_t i = 0; i < part->item.names.count; i++) {
        const char *name = part->item.names.at[i].name;
        const bool is_tag = starts_with(part->item.text, "struct ");
        const bool is_private = is_c_file(part->path) && !starts_with(name, "solder_") && !is_tag;
        if (names_contain(wanted,
                          is_private ? arena_format(r->arena, "%s:%s", part->path, name) : name))
            return true;
    }
    return part->item.names.count == 0;
}

static void choose_parts(Runtime *r, Names *wanted, Home home)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (Part *part = r->parts.at + r->parts.count; part-- != r->parts.at;) {
            const bool fits = home == IN_SOURCE || starts_with(part->path, "solder/");
            if (part->home != LEFT_OUT || !fits || !is_wanted(r, part, wanted))
                continue;
            part->home = home;
            grew = true;
            if (part->item.kind != SOURCE_INCLUDE)
                want_words(r, wanted, part->path, part->item.text);
        }
    }
}

/* ---- Writing ---- */

static void write_preamble(Runtime *r, Writer *writer, Home home)
{
    for (const Part *part = r->parts.at; part < r->parts.at + r->parts.count; part++)
        if (part->home == home && part->item.kind == SOURCE_INCLUDE &&
            names_claim(&r->included, part->item.text) == part->item.text)
            write_raw(writer, part->item.text);
    write_gap(writer);
    for (const Part *part = r->parts.at; part < r->parts.at + r->parts.count; part++) {
        if (home != IN_HEADER || part->home != home || part->item.kind != SOURCE_PROTOTYPE)
            continue;
        const char *name = names_claim(&r->in_header, part->item.names.at[0].name);
        write_raw(writer, arena_format(r->arena, "#define %s %s_%s\n", name, r->prefix, name));
    }
    write_gap(writer);
}

/* What one file of the runtime shows to another. It may be declared by a typedef's name. */
static bool must_become_static(const Runtime *r, const SourceItem *item)
{
    static const char *const OTHERS[] = {"static ", "typedef ", "struct ", "#"};
    const char *name = item->names.count > 0 ? item->names.at[0].name : "";
    for (size_t i = 0; i < sizeof OTHERS / sizeof *OTHERS && item->kind == SOURCE_OTHER; i++)
        if (starts_with(item->text, OTHERS[i]))
            return false;
    return starts_with(name, "solder_") && !starts_with(item->text, "static ") &&
           !names_contain(&r->in_header, name);
}

static void write_parts(const Runtime *r, Writer *writer, Home home)
{
    const char *path = NULL;
    bool follows_gap = false;
    for (const Part *part = r->parts.at; part < r->parts.at + r->parts.count; part++) {
        follows_gap |= part->item.follows_gap;
        if (part->home != home || part->item.kind == SOURCE_INCLUDE)
            continue;
        if (follows_gap || part->path != path)
            write_gap(writer);
        if (part->path != path)
            write_line(writer, "/* ======== %s ======== */", path = part->path);
        write_raw(writer, part->item.comment);
        write_raw(writer, must_become_static(r, &part->item) ? "static " : "");
        write_raw(writer, part->item.text);
        follows_gap = false;
    }
}

#define RUNTIME_NOTE                                                                 \
    "/* Written by `solder gen --backend`: what these rules need of the runtime of " \
    "Solder " SOLDER_VERSION ". */\n"

static const char *write_header(Runtime *r)
{
    Writer writer = {.arena = r->arena};
    const char *guard = upper_case(r->arena, r->prefix);
    write_raw(&writer,
              arena_format(r->arena, RUNTIME_NOTE "#ifndef %s_RUNTIME_H\n#define %s_RUNTIME_H\n\n",
                           guard, guard));
    write_preamble(r, &writer, IN_HEADER);
    write_raw(&writer, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    write_parts(r, &writer, IN_HEADER);
    write_raw(&writer, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    return writer_text(&writer);
}

static const char *write_source(Runtime *r, const char *header)
{
    Writer writer = {.arena = r->arena};
    write_raw(&writer, arena_format(r->arena, RUNTIME_NOTE "#include \"%s\"\n\n", header));
    write_preamble(r, &writer, IN_SOURCE);
    write_parts(r, &writer, IN_SOURCE);
    return writer_text(&writer);
}

static bool check_no_generated_kernel(Diagnostics *diagnostics, const Program *program)
{
    for (size_t i = 0; i < program->kernels.count; i++) {
        if (!program->kernels.at[i]->command->generated)
            continue;
        report_error(diagnostics, program->kernels.at[i]->command->span,
                     "--backend writes no kernels, so a rule cannot say 'generate'");
        report_note(diagnostics, NOWHERE,
                    "name one of the backend's with 'emit', or use --standalone");
        return false;
    }
    return true;
}

bool make_backend_files(Diagnostics *diagnostics, const Generated *generated,
                        GeneratedFileList *files)
{
    Arena *arena = diagnostics->arena;
    const Names none = {.arena = arena};
    Runtime r = {diagnostics, arena, generated->prefix, none, none, none, none, {0}};
    Names wanted = none;
    const size_t errors = diagnostics->errors;
    if (!check_no_generated_kernel(diagnostics, generated->program))
        return false;
    names_claim(&r.without, "SOLDER_WITHOUT_PROVIDERS");
    names_claim(&r.without, "SOLDER_WITHOUT_OBSERVERS");
    names_claim(&r.without, "SOLDER_WITHOUT_PRIVATE_STRUCTS");
    if (program_uses_scratch(generated->program))
        want_words(&r, &wanted, "", SCRATCH_CALLS);
    else
        names_claim(&r.without, "SOLDER_WITHOUT_SCRATCH");
    read_sources(&r);

    const GeneratedFile own[] = {generated->header, generated->source, generated->table};
    want_words(&r, &wanted, "", HOST_CALLS);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        want_words(&r, &wanted, "", own[i].text);
        APPEND(arena, files, own[i]);
    }
    choose_parts(&r, &wanted, IN_HEADER);
    choose_parts(&r, &wanted, IN_SOURCE);
    const char *header = arena_format(arena, "%s_runtime.h", r.prefix);
    APPEND(arena, files, (GeneratedFile){header, write_header(&r)});
    APPEND(
        arena, files,
        (GeneratedFile){arena_format(arena, "%s_runtime.c", r.prefix), write_source(&r, header)});
    return diagnostics->errors == errors;
}

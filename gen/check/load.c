#include "gen/check/load.h"

#include "gen/check/rule.h"
#include "gen/check/stack.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char SUFFIX[] = ".solder";

typedef struct Module Module;
typedef LIST(Module *) ModuleList;

/* A file that was read, however many ways lead to it. */
struct Module {
    dev_t device;
    ino_t inode; /* 0 for a text that is not a file */
    const File *file;
    ModuleList uses;
    bool named;         /* by the user */
    bool is_base;       /* others replace its rules */
    const Module *seen; /* the unit that reached it last */
};

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const PathList *folders;
    const SourceList *unsaved; /* or NULL */
    size_t errors_before;
    size_t passable; /* syntax errors that leave enough to check the other items */
    ModuleList modules, named;
    Library *library;
} Loader;

static Module *add_module(Loader *loader, const Source *source)
{
    Module *module = NEW(loader->arena, Module);
    const size_t errors = loader->diagnostics->errors;
    module->file = parse_with_recovery(loader->diagnostics, source);
    if (!module->file->incomplete)
        loader->passable += loader->diagnostics->errors - errors;
    APPEND(loader->arena, &loader->modules, module);
    APPEND(loader->arena, &loader->library->sources, source);
    return module;
}

static const Item *first_item(const File *file, ItemKind kind)
{
    for (size_t i = 0; i < file->items.count; i++)
        if (file->items.at[i]->kind == kind)
            return file->items.at[i];
    return NULL;
}

/* One file may find an op table beside it, and another the installed copy of the same table. */
static Module *find_same_table(const Loader *loader, const Source *source)
{
    for (size_t i = 0; i < loader->modules.count; i++) {
        const File *file = loader->modules.at[i]->file;
        if (file->source->length == source->length &&
            memcmp(file->source->text, source->text, source->length) == 0 &&
            first_item(file, ITEM_DIALECT))
            return loader->modules.at[i];
    }
    return NULL;
}

static const Source *find_unsaved(const Loader *loader, const char *path, const struct stat *status)
{
    for (size_t i = 0; loader->unsaved && i < loader->unsaved->count; i++) {
        const Source *source = loader->unsaved->at[i];
        struct stat other;
        if (strcmp(source->path, path) == 0 ||
            (stat(source->path, &other) == 0 && other.st_ino == status->st_ino &&
             other.st_dev == status->st_dev))
            return source;
    }
    return NULL;
}

/* Returns NULL after reporting that the file cannot be read. */
static Module *read_module(Loader *loader, const char *path, Span mention)
{
    struct stat status = {0};
    const bool exists = strcmp(path, "-") == 0 || stat(path, &status) == 0;
    const Source *source = find_unsaved(loader, path, &status);
    for (size_t i = 0; i < loader->modules.count; i++) {
        Module *known = loader->modules.at[i];
        if (known->file->source == source ||
            (exists && known->inode == status.st_ino && known->device == status.st_dev))
            return known;
    }

    const char *cause = NULL;
    source = source ? source : source_read(loader->arena, path, &cause);
    if (!source) {
        report_error(loader->diagnostics, mention, "cannot read %s: %s", path, cause);
        return NULL;
    }
    Module *module = find_same_table(loader, source);
    if (module)
        return module;
    module = add_module(loader, source);
    module->device = status.st_dev;
    module->inode = status.st_ino;
    return module;
}

static void name_module(Loader *loader, Module *module)
{
    if (module && !module->named) {
        module->named = true;
        APPEND(loader->arena, &loader->named, module);
    }
}

/* ---- Folders ---- */

static const char *join_path(Arena *arena, const char *folder, const char *name)
{
    const bool closed = !*folder || folder[strlen(folder) - 1] == '/';
    return arena_format(arena, "%s%s%s", folder, closed ? "" : "/", name);
}

static int is_rule_file(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix && strcmp(suffix, SUFFIX) == 0;
}

/* Returns false and leaves errno set if the folder cannot be read. */
static bool list_folder(Arena *arena, const char *folder, PathList *names)
{
    struct dirent **entries;
    const int count = scandir(*folder ? folder : ".", &entries, is_rule_file, alphasort);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        APPEND(arena, names, arena_format(arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return true;
}

PathList expand_folders(Diagnostics *diagnostics, const PathList *paths)
{
    Arena *arena = diagnostics->arena;
    PathList files = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->at[i];
        PathList names = {0};
        struct stat status;
        if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            APPEND(arena, &files, path);
        else if (!list_folder(arena, path, &names))
            report_error(diagnostics, NOWHERE, "cannot read %s: %s", path, strerror(errno));
        else if (names.count == 0)
            report_error(diagnostics, NOWHERE, "%s holds no %s file", path, SUFFIX);
        for (size_t j = 0; j < names.count; j++)
            APPEND(arena, &files, join_path(arena, path, names.at[j]));
    }
    return files;
}

/* ---- use ---- */

static PathList search_path(const Loader *loader, const Source *user)
{
    const char *slash = strrchr(user->path, '/');
    const size_t length = slash ? (size_t)(slash - user->path) + 1 : 0;
    PathList folders = {0};
    APPEND(loader->arena, &folders, arena_text(loader->arena, user->path, length));
    for (size_t i = 0; loader->folders && i < loader->folders->count; i++)
        APPEND(loader->arena, &folders, loader->folders->at[i]);
    return folders;
}

static void report_missing(const Loader *loader, Name name, const PathList *folders)
{
    PathList names = {0};
    for (size_t i = 0; i < folders->count; i++)
        list_folder(loader->arena, folders->at[i], &names);
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < names.count; i++)
        spelling_consider(&spelling, arena_text(loader->arena, names.at[i],
                                                strlen(names.at[i]) - strlen(SUFFIX)));

    report_error(loader->diagnostics, name.span,
                 "cannot find %s%s beside this file, by -I, or among the installed files",
                 name.text, SUFFIX);
    report_spelling(loader->diagnostics, &spelling);
}

/* A file never stands for its own `use`, so a backend's ggml.solder can say `use ggml`. */
static Module *find_used(Loader *loader, const Module *user, Name name)
{
    const PathList folders = search_path(loader, user->file->source);
    const char *file_name = arena_format(loader->arena, "%s%s", name.text, SUFFIX);
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = join_path(loader->arena, folders.at[i], file_name);
        struct stat status = {0};
        if ((stat(path, &status) != 0 || !S_ISREG(status.st_mode)) &&
            !find_unsaved(loader, path, &status))
            continue;
        Module *used = read_module(loader, path, name.span);
        if (used != user)
            return used;
    }
    report_missing(loader, name, &folders);
    return NULL;
}

/* The list of modules grows as it is walked, so files that use each other are no trouble. */
static void read_used(Loader *loader)
{
    for (size_t i = 0; i < loader->modules.count; i++) {
        Module *user = loader->modules.at[i];
        for (size_t j = 0; j < user->file->items.count; j++) {
            const Item *item = user->file->items.at[j];
            if (item->kind != ITEM_USE ||
                loader->diagnostics->errors > loader->errors_before + MAX_REPORTS)
                continue;
            Module *used = find_used(loader, user, item->name);
            if (used)
                APPEND(loader->arena, &user->uses, used);
        }
    }
}

/* ---- Units and their table ---- */

static ModuleList reached_from(Arena *arena, Module *unit)
{
    ModuleList reached = {0};
    APPEND(arena, &reached, unit);
    unit->seen = unit;
    for (size_t i = 0; i < reached.count; i++) {
        const ModuleList uses = reached.at[i]->uses;
        for (size_t j = 0; j < uses.count; j++) {
            if (uses.at[j]->seen != unit)
                APPEND(arena, &reached, uses.at[j]);
            uses.at[j]->seen = unit;
        }
    }
    return reached;
}

static void report_no_table(Diagnostics *diagnostics, const File *file)
{
    const Span span = file->items.count ? file->items.at[0]->name.span : (Span){file->source, 0, 0};
    report_error(diagnostics, span, "this file uses no op table");
    report_note(diagnostics, NOWHERE, "start it with 'use ggml'");
}

static void add_unit(Loader *loader, Module *module)
{
    Unit unit = {.file = module->file, .is_base = module->is_base};
    bool has_table = false;
    const ModuleList reached = reached_from(loader->arena, module);
    for (size_t i = 0; i < reached.count; i++) {
        const ItemList items = reached.at[i]->file->items;
        for (size_t j = 0; j < items.count; j++) {
            if (items.at[j]->kind == ITEM_PATTERN || items.at[j]->kind == ITEM_EXTERN)
                APPEND(loader->arena, &unit.visible, items.at[j]);
            has_table |= is_table_item(items.at[j]);
        }
    }
    if (!has_table && (unit.file->items.count > 0 || loader->named.count == 1))
        report_no_table(loader->diagnostics, unit.file);
    APPEND(loader->arena, &loader->library->units, unit);
}

/* The dialect's own file comes first, so that its ops keep their numbers when others add more. */
static ItemList table_items(const Loader *loader)
{
    ItemList items = {0};
    for (int own = 1; own >= 0; own--) {
        for (size_t i = 0; i < loader->modules.count; i++) {
            const File *file = loader->modules.at[i]->file;
            if ((first_item(file, ITEM_DIALECT) != NULL) != own)
                continue;
            for (size_t j = 0; j < file->items.count; j++)
                if (is_table_item(file->items.at[j]))
                    APPEND(loader->arena, &items, file->items.at[j]);
        }
    }
    return items;
}

static void check_one_dialect(const Loader *loader)
{
    const Item *first = NULL;
    for (size_t i = 0; i < loader->modules.count; i++) {
        const Item *dialect = first_item(loader->modules.at[i]->file, ITEM_DIALECT);
        if (dialect && first) {
            report_error(loader->diagnostics, dialect->name.span,
                         "files that are compiled together must use one op table");
            report_note(loader->diagnostics, first->name.span, "the other is here");
        }
        first = first ? first : dialect;
    }
}

static bool has_failed(const Loader *loader)
{
    return loader->diagnostics->errors > loader->errors_before + loader->passable;
}

/* NULL if a fault leaves too little to check the rules. */
static const Library *link_modules(Loader *loader)
{
    read_used(loader);
    if (has_failed(loader))
        return NULL;

    for (size_t i = 0; i < loader->named.count; i++)
        add_unit(loader, loader->named.at[i]);
    replace_base_rules(loader->diagnostics, loader->library);
    check_one_dialect(loader);
    if (has_failed(loader))
        return NULL;

    const ItemList items = table_items(loader);
    loader->library->table = check_table(loader->diagnostics, &items);
    return loader->library->table ? loader->library : NULL;
}

/* One slip in the syntax does not hide the faults of the other rules. */
static const Library *finish(Loader *loader)
{
    const Library *library = link_modules(loader);
    if (library && loader->passable > 0)
        check_rules(loader->diagnostics, library);
    return loader->passable > 0 ? NULL : library;
}

static Loader start(Diagnostics *diagnostics, const PathList *folders)
{
    return (Loader){diagnostics, diagnostics->arena, folders, .errors_before = diagnostics->errors,
                    .library = NEW(diagnostics->arena, Library)};
}

const Library *load_library(Diagnostics *diagnostics, const PathList *paths,
                            const PathList *folders)
{
    return load_stacked(diagnostics, paths, folders, NULL);
}

const Library *load_stacked(Diagnostics *diagnostics, const PathList *paths,
                            const PathList *folders, const char *base)
{
    Loader loader = start(diagnostics, folders);
    for (size_t i = 0; i < paths->count; i++) {
        const size_t before = loader.named.count;
        const PathList files = expand_folders(diagnostics, &(PathList){&paths->at[i], 1});
        for (size_t k = 0; k < files.count; k++)
            name_module(&loader, read_module(&loader, files.at[k], NOWHERE));
        for (size_t k = before; k < loader.named.count; k++)
            loader.named.at[k]->is_base = paths->at[i] == base;
    }
    return finish(&loader);
}

const Library *load_source(Diagnostics *diagnostics, const Source *source, const PathList *folders)
{
    Loader loader = start(diagnostics, folders);
    name_module(&loader, add_module(&loader, source));
    return finish(&loader);
}

PartialLibrary load_partly(Diagnostics *diagnostics, const Source *source, const PathList *folders,
                           const SourceList *unsaved)
{
    Loader loader = start(diagnostics, folders);
    loader.unsaved = unsaved;
    name_module(&loader, add_module(&loader, source));
    PartialLibrary result = {.library = link_modules(&loader)};
    for (size_t i = 0; i < loader.modules.count; i++)
        APPEND(loader.arena, &result.files, loader.modules.at[i]->file);
    return result;
}

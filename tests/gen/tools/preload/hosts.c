/* With a ggml that it cannot work with, Solder says why and the program runs as it would alone. */
#include "tests/gen/tools/preload/programs.h"

#include <dlfcn.h>
#include <ggml-cpu.h>
#include <link.h>
#include <stdlib.h>

static const char IMPOSTOR[] = BUILD_DIR "/tests/gen/tools/preload/impostor.so";

/* Two processes, since each thing is to be said once. */
static Outcome with_impostor(bool capture, const char *guise)
{
    const char *script = TEXT("export IMPOSTOR=%s LD_PRELOAD=$LD_PRELOAD:%s; %s scheduler && %s "
                              "context >/dev/null",
                              guise, IMPOSTOR, PLAIN, PLAIN);
    const Outcome outcome =
        capture ? SOLDER("capture", "-o", scratch_path("graphs"), "--", "sh", "-c", script)
                : SOLDER("run", "--", "sh", "-c", script);
    ck_assert_str_eq(outcome.out, PLAIN_OUTPUT);
    return outcome;
}

TEST_EACH(a_release_that_is_too_old_or_nameless_is_refused_by_name, 6)
{
    static const char *const VERSIONS[] = {"0.0.6123", "0.8.9", "unknown"};
    const Outcome outcome = with_impostor(_i % 2, VERSIONS[_i / 2]);
    ck_assert_int_eq(outcome.status, 1);
    ck_assert_uint_eq(occurrences(outcome.err, VERSIONS[_i / 2]), 1);
    assert_contains(outcome.err, "the program runs without Solder");
    ck_assert_msg(!strstr(outcome.err, "fired"), "%s", outcome.err);
    ck_assert(_i % 2 == 0 || entry_count(scratch_path("graphs")) == 0);
}
END_TEST

TEST_EACH(an_unknown_layout_is_named, 4)
{
    static const char *const STRUCTS[] = {"ggml_tensor", "ggml_cgraph", "ggml_cplan",
                                          "ggml_type_traits_cpu"};
    const char *report = report_of(with_impostor(false, STRUCTS[_i]));
    ck_assert_uint_eq(occurrences(report, TEXT("lays out struct %s ", STRUCTS[_i])), 1);
    ck_assert_msg(!strstr(report, "fired"), "%s", report);
    assert_contains(report_of(with_impostor(false, "ggml_nothing")), "fired 8\n");
}
END_TEST

/* ---- A ggml whose calls to itself pass the hooks by ---- */

/* The loader then looks in the library itself first, as if it had been linked with -Bsymbolic. The
 * entry takes the place of a count that only saves the loader time. */
static void mark_symbolic(char *image)
{
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segment = (const void *)(image + header->e_phoff);
    while (segment->p_type != PT_DYNAMIC)
        segment++;
    ElfW(Dyn) *entry = (void *)(image + segment->p_offset);
    while (entry->d_tag != DT_RELACOUNT && entry->d_tag != DT_NULL)
        entry++;
    ck_assert((char *)(entry + 2) <= image + segment->p_offset + segment->p_filesz);
    *entry = (ElfW(Dyn)){.d_tag = DT_SYMBOLIC};
}

static const char *library_with(const char *function)
{
    Dl_info home;
    ggml_cpu_init(); /* or the linker drops that library */
    ck_assert(dladdr(dlsym(RTLD_DEFAULT, function), &home));
    return home.dli_fname;
}

static const char *symbolic_copy(const char *function)
{
    FILE *original = fopen(library_with(function), "rb");
    FILE *copy = fopen(scratch_path(function), "wb");
    ck_assert(original && copy && fseek(original, 0, SEEK_END) == 0);
    const size_t size = (size_t)ftell(original);
    char *image = malloc(size);
    ck_assert(fseek(original, 0, SEEK_SET) == 0 && fread(image, 1, size, original) == size);
    mark_symbolic(image);
    ck_assert(fwrite(image, 1, size, copy) == size && fclose(copy) == 0);
    fclose(original);
    free(image);
    return scratch_path(function);
}

/* A shell command that runs a program with ggml-base so marked, and perhaps ggml-cpu. */
static const char *with_symbolic_ggml(bool cpu_too, const char *program)
{
    const char *library = library_with("ggml_init");
    return TEXT("LD_LIBRARY_PATH='%.*s' LD_PRELOAD=\"$LD_PRELOAD:%s:%s\" exec %s",
                (int)(strrchr(library, '/') - library), library, symbolic_copy("ggml_init"),
                cpu_too ? symbolic_copy("ggml_graph_compute") : "", program);
}

/* A scheduler then reserves through the hook, and allocates past it. */
TEST_EACH(hooks_that_are_passed_by_change_no_result, 2)
{
    const char *stock = scratch_path("stock"), *fused = scratch_path("fused");
    report_of(SOLDER_WITH((Setup){.program = RANDOM_GRAPHS}, "400", stock));
    const char *script = with_symbolic_ggml(_i, TEXT("%s 400 '%s'", RANDOM_GRAPHS, fused));
    const char *report = report_of(SOLDER("run", "--", "sh", "-c", script));
    ck_assert_double_le(difference(stock, fused), _i ? 0 : 1e-3);
    assert_contains(report, _i ? "-Bsymbolic-functions; the program runs without Solder" : "fired");
    assert_contains(report, "warning");
}
END_TEST

TEST_EACH(capture_needs_only_the_programs_own_calls, 3)
{
    static const char *const WAYS[] = {"context", "backend", "scheduler"};
    const char *script = with_symbolic_ggml(true, TEXT("%s %s", PLAIN, WAYS[_i]));
    assert_contains(
        report_of(SOLDER("capture", "-o", scratch_path("graphs"), "--", "sh", "-c", script)),
        "saved 2 graphs");
}
END_TEST

#include "gen/generate.h"
#include "rules/kernels/kernels.h"
#include "rules/kernels/list.h"
#include "tests/support/command.h"

static bool has_row(const char *name)
{
    for (const solder_cpu_kernel *row = solder_library_kernels; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return true;
    return false;
}

static const Program *library_program(void)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *folder = "rules";
    const Library *library = load_library(diagnostics, &(PathList){&folder, 1}, &(PathList){0});
    ck_assert_ptr_nonnull(library);
    return check_rules(diagnostics, library);
}

TEST(every_kernel_of_the_library_is_written_or_generated)
{
    const Program *program = library_program();
    ck_assert_uint_gt(program->kernels.count, 0);
    for (size_t i = 0; i < program->kernels.count; i++) {
        const Kernel *kernel = program->kernels.at[i];
        ck_assert_msg(has_row(kernel->name) != kernel->command->generated, "%s", kernel->name);
    }
}

static const Command *command_of(const Program *program, const char *name)
{
    for (size_t i = 0; i < program->kernels.count; i++)
        if (strcmp(program->kernels.at[i]->name, name) == 0)
            return program->kernels.at[i]->command;
    ck_abort_msg("no rule emits %s", name);
}

static void assert_starts_as(const Command *whole, const Command *start)
{
    ck_assert_uint_eq(start->bindings.count, whole->bindings.count);
    for (size_t i = 0; i < start->bindings.count; i++)
        ck_assert_str_eq(start->bindings.at[i].value->name, whole->bindings.at[i].value->name);
    ck_assert_uint_le(start->scalars.count, whole->scalars.count);
    for (size_t i = 0; i < start->scalars.count; i++)
        ck_assert_str_eq(start->scalars.at[i].name, whole->scalars.at[i].name);
}

TEST(an_alias_passes_its_arguments_where_its_kernel_reads_them)
{
    const Program *program = library_program();
#define CHECK_ALIAS(alias, name) \
    assert_starts_as(command_of(program, #name), command_of(program, #alias));
    EACH_ALIAS(CHECK_ALIAS)
}

/* A test sees the rules of one file, and an encoding passes between rules of two. */
TEST(an_encoding_is_written_as_the_product_reads_it)
{
    const char *rules = scratch_file(
        "joined.solder",
        TEXT("%s%s%s%s", file_text("rules/norms.solder"), file_text("rules/products.solder"),
             file_text("rules/recurrent.solder"), file_text("tests/rules/kernels/encodings.txt")));
    const char *output =
        output_of(SOLDER("test", rules, "-I", "rules", "--filter", "hands over", "--verbose"));
    assert_contains(output, "gated_norm agrees with ggml");
    assert_contains(output, "delta_net_layer agrees with ggml");
}

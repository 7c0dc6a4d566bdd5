#include "gen/generate.h"
#include "rules/kernels/kernels.h"
#include "tests/support/command.h"

static bool has_row(const char *name)
{
    for (const solder_cpu_kernel *row = solder_library_kernels; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return true;
    return false;
}

TEST(every_kernel_of_the_library_is_written_or_generated)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *folder = "rules";
    const Library *library = load_library(diagnostics, &(PathList){&folder, 1}, &(PathList){0});
    ck_assert_ptr_nonnull(library);
    const Program *program = check_rules(diagnostics, library);
    ck_assert_uint_gt(program->kernels.count, 0);
    for (size_t i = 0; i < program->kernels.count; i++) {
        const Kernel *kernel = program->kernels.at[i];
        ck_assert_msg(has_row(kernel->name) != kernel->command->generated, "%s", kernel->name);
    }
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

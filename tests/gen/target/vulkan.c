/* The text of the shaders. tests/vulkan compiles and runs them. */
#include "gen/target/vulkan/syntax.h"
#include "gen/target/vulkan/table.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

static const Shader *only_shader(const char *rules)
{
    const Generated *generated = generated_from(TEXT("use ggml\n%s", rules), (GenerateOptions){0});
    const ShaderTable *table = shaders_of_kernels(new_diagnostics(), &generated->kernel_irs, "my");
    ck_assert_uint_eq(table->shaders.count, 1);
    return table->shaders.at[0];
}

static const solder_vulkan_binding *binding_named(const Shader *shader, const char *name)
{
    for (uint32_t i = 0; i < shader->info.binding_count; i++)
        if (strcmp(shader->info.bindings[i].name, name) == 0)
            return &shader->info.bindings[i];
    ck_abort_msg("there is no binding %s", name);
}

TEST(a_shader_quotes_its_rule_and_binds_by_the_authors_names)
{
    const Shader *shader = only_shader("rule r {\n    y = mul(rms_norm(x), gain)\n    generate(in "
                                       "x, in gain: broadcast, out y)\n}");
    const char *text = glsl_source(test_arena(), shader);
    assert_contains(text, "y = mul(rms_norm(x), gain)");
    assert_contains(text, "readonly, f32x4, gain_f32x4);");
    ck_assert(!binding_named(shader, "gain")->is_written);
    ck_assert(binding_named(shader, "y")->is_written);
}
END_TEST

TEST(the_slices_of_a_tensor_share_a_descriptor_and_the_terms_of_a_list_do_not)
{
    const Shader *slices =
        only_shader("rule r {\n    y = add{1,7}(slices(x, 1))\n    generate(in x, out y)\n}");
    ck_assert_uint_eq(binding_named(slices, "x")->count, 1);
    const Shader *list =
        only_shader("rule r {\n    y = add{2,7}(x, terms)\n    generate(in x, in terms, out y)\n}");
    ck_assert_uint_eq(binding_named(list, "terms")->count, 7);
}
END_TEST

/* It is the mutant of placement.c that tells whether this can fail. */
TEST(no_arm_of_a_branch_uses_a_load_that_its_sibling_placed)
{
    Diagnostics *diagnostics = new_diagnostics();
    const char *path = "tests/vulkan/arms.solder", *folder = "rules";
    const Library *library =
        load_library(diagnostics, &(PathList){&path, 1}, &(PathList){&folder, 1});
    const KernelList kernels =
        compose_kernels(diagnostics, check_rules(diagnostics, library), "my");
    shaders_of_kernels(diagnostics, &kernels, "my");
    ck_assert_msg(!strstr(messages_of(diagnostics), "where its definition does not dominate"), "%s",
                  messages_of(diagnostics));
}
END_TEST

/* As much of another ggml as Solder looks for. */
#include <ggml.h>

struct ggml_context *ggml_init(struct ggml_init_params params)
{
    (void)params;
    return NULL;
}

const char *ggml_version(void)
{
    return "0.10.99";
}

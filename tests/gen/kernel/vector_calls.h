/* The functions of <solder/vector_math.h> on arrays of 16 floats. Included once at each width. */
#include <solder/vector_math.h>

SOLDER_TARGET static void SOLDER_WIDE(apply)(size_t function, const float *from, float *to)
{
    for (int i = 0; i < 16; i += SOLDER_LANES) {
        const solder_vec x = solder_load(from + i), one = solder_splat(1);
        const solder_vec all[] = {solder_exp(x),
                                  solder_exp2(x),
                                  solder_expm1(x),
                                  solder_log(x),
                                  solder_log2(x),
                                  solder_tanh(x),
                                  solder_erf(x),
                                  solder_sin(x),
                                  solder_cos(x),
                                  solder_sqrt(x),
                                  solder_floor(x),
                                  solder_ceil(x),
                                  solder_round(x),
                                  solder_trunc(x),
                                  solder_min(x, one),
                                  solder_max(one, x),
                                  solder_from_f16(solder_to_f16(x)),
                                  solder_from_bf16(solder_to_bf16(x))};
        solder_store(to + i, all[function]);
    }
}

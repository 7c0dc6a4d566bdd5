/* What Solder's compute shaders call. As it stands it needs only Vulkan 1.2, and no optional
 * feature. Each of these macros, if defined, makes it use one:
 *
 *     SOLDER_NARROW_STORAGE   storageBuffer8BitAccess and storageBuffer16BitAccess
 *     SOLDER_SUBGROUPS        subgroup shuffles, in full subgroups of a known size
 *     SOLDER_INTEGER_DOT      shaderIntegerDotProduct
 *     SOLDER_SPECIAL_VALUES   shaderSignedZeroInfNanPreserveFloat32
 */
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_spirv_intrinsics : require
#ifdef SOLDER_NARROW_STORAGE
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#endif
#ifdef SOLDER_SUBGROUPS
#extension GL_KHR_shader_subgroup_shuffle : require
#endif

/* Without SignedZeroInfNanPreserve, a compiler may take it that no mask holds -inf. */
#ifdef SOLDER_SPECIAL_VALUES
spirv_execution_mode(capabilities = [4466], 4461, 32);
#endif

#define INFINITY uintBitsToFloat(0x7f800000u)
#define NAN uintBitsToFloat(0x7fffffffu)

/* ---- The records of <solder/generated/arguments.h>. An address is a uvec2. ---- */

struct solder_gpu_call {
    uvec2 scratch, fault;
    int command, unused;
};

struct solder_gpu_grid {
    int size[4], team, teams, span, chunks;
};

struct solder_gpu_layout {
    int format, start, id_count, id_stride, stride[8], size[8], rank;
};

struct solder_product {
    uvec2 weights, ids, input_, result;
    ivec2 stride[3];
    int type, columns, rows, size[3], input_rows, repeats[2], matrices, id_stride[2], skips, unused;
};

/* ---- Threads. A workgroup is a line, which is cut into teams. ---- */

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint SOLDER_TEAM = 1;
layout(constant_id = 2) const int SOLDER_VARIANT = 0;
#ifdef SOLDER_SUBGROUPS
/* The pipeline must require full subgroups of this size, unless it is 1. */
layout(constant_id = 3) const int SOLDER_SUBGROUP = 1;
#else
const int SOLDER_SUBGROUP = 1;
#endif

/* The mask tells the compiler that it is not negative. */
int solder_thread()
{
#ifdef SOLDER_SUBGROUPS
    if (SOLDER_SUBGROUP > 1)
        return int(gl_SubgroupID * SOLDER_SUBGROUP + gl_SubgroupInvocationID) & 1023;
#endif
    return int(gl_LocalInvocationID.x) & 1023;
}

int solder_member()
{
    return SOLDER_TEAM == gl_WorkGroupSize.x ? solder_thread()
                                             : int(uint(solder_thread()) % SOLDER_TEAM);
}

int solder_team()
{
    return int(uint(solder_thread()) / SOLDER_TEAM);
}

/* ---- Arithmetic, where GLSL promises too little ---- */

/* Of a NaN and a number, these give the number: NMin and NMax. */
spirv_instruction(set = "GLSL.std.450", id = 79) float solder_min(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 79) vec4 solder_min(vec4 a, vec4 b);
spirv_instruction(set = "GLSL.std.450", id = 80) float solder_max(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 80) vec4 solder_max(vec4 a, vec4 b);

#define SOLDER_IN_EACH_LANE(name) \
    vec4 name(vec4 a) { return vec4(name(a.x), name(a.y), name(a.z), name(a.w)); }

float solder_with_sign(float magnitude, float model)
{
    return uintBitsToFloat(floatBitsToUint(magnitude) | (floatBitsToUint(model) & 0x80000000u));
}

/* Halves go away from zero. */
float solder_round(float a)
{
    const float whole = floor(abs(a));
    return solder_with_sign(abs(a) - whole >= 0.5 ? whole + 1.0 : whole, a);
}

/* These are exact at powers of 2, by which a formula may count, as ALiBi does its heads. */
float solder_exp2(float a)
{
    return a == floor(a) && abs(a) < 127.0 ? intBitsToFloat(int(a) + 127 << 23) : exp2(a);
}

float solder_log2(float a)
{
    const int bits = floatBitsToInt(a), exponent = (bits >> 23) - 127;
    return (bits & 0x7fffff) == 0 && abs(exponent) < 127 ? float(exponent) : log2(a);
}

float solder_expm1(float a)
{
    if (abs(a) < 0.25)
        return a + a * a * (1.0 / 2 + a * (1.0 / 6 + a * (1.0 / 24 + a * (1.0 / 120 + a / 720))));
    return exp(a) - 1.0;
}

float solder_tanh(float a)
{
    const float grown = solder_expm1(-2.0 * abs(a));
    return solder_with_sign(abs(grown / (grown + 2.0)), a);
}

/* A series near 0, and formula 7.1.26 of Abramowitz and Stegun elsewhere. */
float solder_erf(float a)
{
    const float square = a * a, t = 1.0 / (1.0 + 0.3275911 * abs(a));
    if (square < 0.0625)
        return 1.12837917 * a * (1.0 - square * (1.0 / 3 - square * (1.0 / 10 - square / 42)));
    const float sum =
        0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)));
    return solder_with_sign(1.0 - t * sum * exp(-square), a);
}

/* What is left of |a| after whole turns, in units of 2^-32 of one. It multiplies by the bits of
 * 1 / 2 pi that matter, so it is right for any finite a from 1 / 2 on. */
uint solder_turn(float a)
{
    const uint bits[8] = {0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u,
                          0x4f10e410u, 0x7f9458eau};
    const uint mantissa = (floatBitsToUint(a) & 0x7fffffu) | 0x800000u;
    const uint first = (floatBitsToUint(a) >> 23 & 0xffu) - 118u, word = first >> 5, up = first & 31u;
    uint carry, rest;
    umulExtended(mantissa, bits[word + 1] << up | bits[word + 2] >> 1 >> (31u - up), carry, rest);
    return mantissa * (bits[word] << up | bits[word + 1] >> 1 >> (31u - up)) + carry;
}

/* sin(|a| + quarters * pi / 2). The built-in functions need only be within 2^-11, and only near 0. */
float solder_wave(float a, uint quarters)
{
    float x = abs(a);
    if (x > 0.75) {
        const uint turn = solder_turn(a), nearest = (turn + 0x20000000u) >> 30;
        x = isinf(x) ? NAN : float(int(turn - (nearest << 30))) * 1.46291808e-9;
        quarters += nearest;
    }
    const float s = x * x;
    const float value =
        (quarters & 1u) == 0u
            ? x - x * s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * (1.0 / 362880))))
            : 1.0 - s * (1.0 / 2 - s * (1.0 / 24 - s * (1.0 / 720 - s * (1.0 / 40320))));
    return (quarters & 2u) == 0u ? value : -value;
}

float solder_sin(float a)
{
    return solder_wave(a, a < 0.0 ? 2u : 0u);
}

float solder_cos(float a)
{
    return solder_wave(a, 1u);
}

SOLDER_IN_EACH_LANE(solder_round)
SOLDER_IN_EACH_LANE(solder_exp2)
SOLDER_IN_EACH_LANE(solder_log2)
SOLDER_IN_EACH_LANE(solder_expm1)
SOLDER_IN_EACH_LANE(solder_tanh)
SOLDER_IN_EACH_LANE(solder_erf)
SOLDER_IN_EACH_LANE(solder_sin)
SOLDER_IN_EACH_LANE(solder_cos)

vec4 solder_select(bvec4 test, vec4 yes, vec4 no)
{
    return mix(no, yes, test);
}

float solder_sum_lanes(vec4 a)
{
    return (a.x + a.y) + (a.z + a.w);
}

float solder_peak_lanes(vec4 a)
{
    return solder_max(solder_max(a.x, a.y), solder_max(a.z, a.w));
}

/* ---- Floats of 16 bits. packHalf2x16() may round either way, so it is given exact values. ---- */

float solder_round_f16(float a)
{
    const uint bits = floatBitsToUint(abs(a));
    const float normal = uintBitsToFloat((bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu);
    if (bits < 0x38800000u)
        return solder_with_sign(roundEven(abs(a) * 16777216.0) * (1.0 / 16777216.0), a);
    return bits > 0x7f800000u ? a : solder_with_sign(bits < 0x477ff000u ? normal : INFINITY, a);
}

float solder_round_bf16(float a)
{
    const uint bits = floatBitsToUint(a);
    const bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
    return uintBitsToFloat((is_nan ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1u)) &
                           0xffff0000u);
}

SOLDER_IN_EACH_LANE(solder_round_f16)
SOLDER_IN_EACH_LANE(solder_round_bf16)

uint solder_pack_f16(float low, float high)
{
    return packHalf2x16(vec2(solder_round_f16(low), solder_round_f16(high)));
}

uint solder_pack_bf16(float low, float high)
{
    return floatBitsToUint(solder_round_bf16(low)) >> 16 | floatBitsToUint(solder_round_bf16(high));
}

uvec2 solder_pack_f16(vec4 a)
{
    return uvec2(solder_pack_f16(a.x, a.y), solder_pack_f16(a.z, a.w));
}

uvec2 solder_pack_bf16(vec4 a)
{
    return uvec2(solder_pack_bf16(a.x, a.y), solder_pack_bf16(a.z, a.w));
}

vec4 solder_unpack_f16(uvec2 bits)
{
    return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
}

vec4 solder_unpack_bf16(uvec2 bits)
{
    return uintBitsToFloat(bits.xxyy << uvec4(16, 0, 16, 0) & 0xffff0000u);
}

/* ---- Integers of 64 bits. No offset within a binding needs more than 31. ---- */

bool solder_fits_int(ivec2 a)
{
    return a.y == a.x >> 31;
}

int solder_saturate(ivec2 a)
{
    return solder_fits_int(a) ? a.x : a.y >> 31 ^ 0x7fffffff;
}

float solder_to_float(ivec2 a)
{
    return solder_fits_int(a) ? float(a.x) : float(a.y) * 4294967296.0 + float(uint(a.x));
}

/* ---- Buffers. A shader declares a view of a binding for each format in which it uses it. An
 * access names the view, a start in bytes, and an offset from there in elements. ---- */

#define SOLDER_VIEW(number, access, format, name) \
    layout(std430, binding = number) access buffer solder_view_##name { solder_##format at[]; } name

#define solder_slice(start, addresses, i) (start + int(addresses[i].x - addresses[0].x))

#define solder_f32 float
#define solder_f32x4 vec4
#define solder_i32 int
#define solder_i32x4 ivec4
#define solder_i64 ivec2
#define solder_f16x4 uvec2
#define solder_bf16x4 uvec2
#define solder_f16 solder_u16
#define solder_bf16 solder_u16
#define solder_i8 solder_u8

#ifdef SOLDER_NARROW_STORAGE
#define SOLDER_WRITTEN writeonly
#define solder_u8 uint8_t
#define solder_u16 uint16_t
#define solder_load_u8(view, start, i) int(uint(view.at[(start) + (i)]))
#define solder_load_u16(view, start, i) int(uint(view.at[((start) >> 1) + (i)]))
#define solder_store_u16(view, start, i, value) view.at[((start) >> 1) + (i)] = uint16_t(uint(value))
#else
#define SOLDER_WRITTEN /* by atomics, which read too */
#define solder_u8 uint
#define solder_u16 uint
#define solder_bits(view, byte, count) \
    int(bitfieldExtract(view.at[(byte) >> 2], ((byte) & 3) * 8, count))
#define solder_load_u8(view, start, i) solder_bits(view, (start) + (i), 8)
#define solder_load_u16(view, start, i) solder_bits(view, (start) + 2 * (i), 16)

/* Another thread may be writing the other half of the word. */
#define solder_store_u16(view, start, i, value)                                       \
    do {                                                                              \
        const int solder_byte = (start) + 2 * (i), solder_up = (solder_byte & 2) * 8; \
        const uint solder_half = uint(value) & 0xffffu;                               \
        atomicAnd(view.at[solder_byte >> 2], 0xffff0000u >> solder_up);               \
        atomicOr(view.at[solder_byte >> 2], solder_half << solder_up);                \
    } while (false)
#endif

#define solder_load_f32(view, start, i) view.at[((start) >> 2) + (i)]
#define solder_load_i32 solder_load_f32
#define solder_load_i64(view, start, i) view.at[((start) >> 3) + (i)]
#define solder_load_i8(view, start, i) bitfieldExtract(solder_load_u8(view, start, i), 0, 8)
#define solder_load_f16(view, start, i) unpackHalf2x16(uint(solder_load_u16(view, start, i))).x
#define solder_load_bf16(view, start, i) intBitsToFloat(solder_load_u16(view, start, i) << 16)
#define solder_load_f32x4(view, start, i) view.at[((start) + 4 * (i)) >> 4]
#define solder_load_i32x4 solder_load_f32x4
#define solder_halves(view, start, i) view.at[((start) + 2 * (i)) >> 3]
#define solder_load_f16x4(view, start, i) solder_unpack_f16(solder_halves(view, start, i))
#define solder_load_bf16x4(view, start, i) solder_unpack_bf16(solder_halves(view, start, i))

#define solder_store_f32(view, start, i, a) solder_load_f32(view, start, i) = a
#define solder_store_i32 solder_store_f32
#define solder_store_f16(view, start, i, a) solder_store_u16(view, start, i, solder_pack_f16(a, 0.0))
#define solder_store_bf16(view, start, i, a) \
    solder_store_u16(view, start, i, solder_pack_bf16(a, 0.0))
#define solder_store_f32x4(view, start, i, a) solder_load_f32x4(view, start, i) = a
#define solder_store_f16x4(view, start, i, a) solder_halves(view, start, i) = solder_pack_f16(a)
#define solder_store_bf16x4(view, start, i, a) solder_halves(view, start, i) = solder_pack_bf16(a)

/* ---- Shared memory that holds several formats ---- */

#ifdef SOLDER_SHARED_WORDS
shared int solder_shared[SOLDER_SHARED_WORDS];

#define solder_load_shared_i32(start, i) solder_shared[((start) >> 2) + (i)]
#define solder_load_shared_f32(start, i) intBitsToFloat(solder_load_shared_i32(start, i))
#define solder_load_shared_f32x4(start, i) intBitsToFloat(solder_load_shared_i32x4(start, i))
#define solder_store_shared_i32(start, i, a) solder_load_shared_i32(start, i) = a
#define solder_store_shared_f32(start, i, a) solder_load_shared_i32(start, i) = floatBitsToInt(a)
#define solder_store_shared_f32x4(start, i, a) solder_store_shared_i32x4(start, i, floatBitsToInt(a))

/* The mask lets a compiler join the four accesses. */
ivec4 solder_load_shared_i32x4(int start, int i)
{
    const int at = ((start >> 2) + i) & ~3;
    return ivec4(solder_shared[at], solder_shared[at + 1], solder_shared[at + 2],
                 solder_shared[at + 3]);
}

void solder_store_shared_i32x4(int start, int i, ivec4 a)
{
    const int at = ((start >> 2) + i) & ~3;
    [[unroll]] for (int lane = 0; lane < 4; lane++)
        solder_shared[at + lane] = a[lane];
}
#endif

/* ---- Four bytes in a word ---- */

#ifdef SOLDER_INTEGER_DOT
/* OpSDot, for which older releases of glslang have no function. */
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int solder_packed_dot(int a, int b, spirv_literal int packing);
#endif

int solder_dot_bytes(int a, int b, int sum)
{
#ifdef SOLDER_INTEGER_DOT
    return sum + solder_packed_dot(a, b, 0);
#else
    [[unroll]] for (int bit = 0; bit < 32; bit += 8)
        sum += bitfieldExtract(a, bit, 8) * bitfieldExtract(b, bit, 8);
    return sum;
#endif
}

int solder_pick_bytes(int low, int high, int choice)
{
    int picked = 0;
    [[unroll]] for (int byte = 0; byte < 4; byte++) {
        const int digit = choice >> 4 * byte;
        picked |= (((digit & 4) == 0 ? low : high) >> (digit & 3) * 8 & 0xff) << 8 * byte;
    }
    return picked;
}

int solder_shift_words(int low, int high, int bits)
{
    return int(uint(low) >> bits) | high << 1 << 31 - bits;
}

int solder_pack_bytes(vec4 a)
{
    const ivec4 bytes = (ivec4(roundEven(a)) & 0xff) << ivec4(0, 8, 16, 24);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

/* ---- Runs of up to 32 threads. Where a subgroup is narrower they meet in shared memory, so the
 * whole workgroup must call these. ---- */

#ifdef SOLDER_EXCHANGES
shared int solder_exchange[gl_WorkGroupSize.x];

float solder_join(float a, float b, bool is_sum)
{
    return is_sum ? a + b : solder_max(a, b);
}

float solder_reduce(float a, int width, bool is_sum)
{
#ifdef SOLDER_SUBGROUPS
    [[unroll]] for (int distance = 1; distance < 32; distance *= 2)
        if (distance < SOLDER_SUBGROUP && distance < width)
            a = solder_join(a, subgroupShuffleXor(a, distance), is_sum);
#endif
    if (SOLDER_SUBGROUP >= 32 || width <= SOLDER_SUBGROUP)
        return a;
    const int first = solder_thread() & -width;
    solder_exchange[solder_thread()] = floatBitsToInt(a);
    barrier();
    a = intBitsToFloat(solder_exchange[first]);
    for (int other = SOLDER_SUBGROUP; other < width; other += SOLDER_SUBGROUP)
        a = solder_join(a, intBitsToFloat(solder_exchange[first + other]), is_sum);
    barrier();
    return a;
}

#define solder_subgroup_sum(a, width) solder_reduce(a, width, true)
#define solder_subgroup_peak(a, width) solder_reduce(a, width, false)

int solder_subgroup_pair(int a, int distance)
{
#ifdef SOLDER_SUBGROUPS
    if (distance < SOLDER_SUBGROUP)
        return a | subgroupShuffleXor(a, distance);
#endif
    solder_exchange[solder_thread()] = a;
    barrier();
    a |= solder_exchange[solder_thread() ^ distance];
    barrier();
    return a;
}
#endif

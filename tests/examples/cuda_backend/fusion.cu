// Hands the commands of cuda.solder to the launchers of ggml's CUDA backend.
#include "fusion.cuh"

#include "binbcast.cuh"
#include "gated_delta_net.cuh"
#include "mmvf.cuh"
#include "mmvq.cuh"
#include "norm.cuh"
#include "rope.cuh"
#include "snake.cuh"
#include "softcap.cuh"
#include "ssm-conv.cuh"
#include "topk-moe.cuh"
#include "unary.cuh"

using Context = ggml_backend_cuda_context;

// ---- What the planner asks ----

bool fuse_extern_fuses_mat_vec(void *, const ggml_tensor *product)
{
    return ggml_cuda_should_fuse_mul_mat_vec_f(product) ||
           ggml_cuda_should_fuse_mul_mat_vec_q(product);
}

bool fuse_extern_has_even_rows(void *, const ggml_tensor *tensor)
{
    return ggml_is_contiguous_1(tensor);
}

bool fuse_extern_has_aligned_pairs(void *, const ggml_tensor *tensor)
{
    const size_t pair = 2 * ggml_element_size(tensor);
    return tensor->view_offs % pair == 0 && tensor->nb[1] % pair == 0;
}

solder_ggml *ggml_cuda_fusion_new(bool enabled)
{
    solder_ggml_options options = {};
    options.size = sizeof options;
    options.use_count = [](void *, const ggml_cgraph *graph, int node) {
        return ggml_node_get_use_count(graph, node);
    };
    options.uid = [](void *, const ggml_cgraph *graph) { return graph->uid; };
    solder_ggml *fusion;
    solder_error error;
    if (solder_ggml_create(&fuse_rules, &options, &fusion, &error) != SOLDER_OK)
        GGML_ABORT("%s", error.message);
    solder_ggml_enable(fusion, nullptr, enabled);
    return fusion;
}

void ggml_cuda_fusion_arrange(solder_ggml *fusion, ggml_cgraph *graph)
{
    if (solder_ggml_reorder(fusion, graph) == SOLDER_OK)
        solder_ggml_pin_in_place(fusion, graph);
}

// ---- Launching ----

// The launchers take their nodes without const, but do not change them.
static ggml_tensor *node(const ggml_tensor *tensor)
{
    return const_cast<ggml_tensor *>(tensor);
}

static void launch(Context &context, const fuse_rms_norm_mul_tensors &a)
{
    if (a.sum)
        ggml_cuda_op_rms_norm_fused_add(context, node(a.norm), node(a.product), a.y);
    else
        ggml_cuda_op_rms_norm_fused(context, node(a.norm), a.y);
}

static void launch(Context &context, const fuse_norm_rope_tensors &a)
{
    ggml_cuda_op_rms_norm_mul_rope_fused(context, node(a.norm), node(a.product), a.y, nullptr);
}

static void launch(Context &context, const fuse_norm_rope_store_tensors &a)
{
    ggml_cuda_op_rms_norm_mul_rope_fused(context, node(a.norm), node(a.product), node(a.rope), a.c);
}

static void launch(Context &context, const fuse_rope_store_tensors &a)
{
    ggml_cuda_op_rope_fused(context, node(a.rope), a.c);
}

static void launch_mat_vec(Context &context, const ggml_tensor *product, const ggml_tensor *ids,
                           ggml_tensor *y, const ggml_cuda_mm_fusion_args_host &extras)
{
    if (ggml_cuda_should_fuse_mul_mat_vec_f(product))
        ggml_cuda_mul_mat_vec_f(context, product->src[0], product->src[1], ids, y, &extras);
    else
        ggml_cuda_mul_mat_vec_q(context, product->src[0], product->src[1], ids, y, &extras);
}

template <typename Arguments>
static void launch_lane(Context &context, const Arguments &a, const ggml_tensor *ids)
{
    ggml_cuda_mm_fusion_args_host extras{};
    extras.x_bias = a.b;
    extras.x_scale = a.s;
    // The launcher looks for the precision in the result's params, where a sum has none.
    ggml_tensor y = *a.y;
    y.op_params[0] = a.product->op_params[0];
    launch_mat_vec(context, a.product, ids, &y, extras);
}

template <typename Arguments>
static void launch_lanes(Context &context, const Arguments &a, const ggml_tensor *ids)
{
    ggml_cuda_mm_fusion_args_host extras{};
    extras.x_bias = a.bu;
    extras.x_scale = a.su;
    extras.gate = a.wg;
    extras.gate_bias = a.bg;
    extras.gate_scale = a.sg;
    extras.glu_op = ggml_get_glu_op(a.glu);
    launch_mat_vec(context, a.product, ids, a.y, extras);
}

static void launch(Context &context, const fuse_mat_vec_tensors &a)
{
    launch_lane(context, a, nullptr);
}

static void launch(Context &context, const fuse_routed_mat_vec_tensors &a)
{
    launch_lane(context, a, a.ids);
}

static void launch(Context &context, const fuse_gate_up_tensors &a)
{
    launch_lanes(context, a, nullptr);
}

static void launch(Context &context, const fuse_routed_gate_up_tensors &a)
{
    launch_lanes(context, a, a.ids);
}

static void launch(Context &context, const fuse_topk_moe_tensors &a)
{
    ggml_cuda_topk_moe_args gating;
    gating.sigmoid = a.is_sigmoid;
    gating.sqrt_softplus = a.is_root;
    ggml_cuda_op_topk_moe(context, a.logits, a.weights, a.ids, a.clamp, a.scale, a.bias, gating);
}

static void launch(Context &context, const fuse_topk_then_soft_max_tensors &a)
{
    ggml_cuda_topk_moe_args gating;
    gating.delayed_softmax = true;
    ggml_cuda_op_topk_moe(context, a.logits, a.weights, a.ids, nullptr, nullptr, nullptr, gating);
}

static void launch(Context &context, const fuse_conv_silu_tensors &a)
{
    ggml_cuda_op_ssm_conv(context, node(a.conv), node(a.sum), a.y);
}

static void launch(Context &context, const fuse_delta_net_cache_tensors &a)
{
    ggml_cuda_gated_delta_net_fused_cache cache;
    cache.data = static_cast<float *>(a.c->data);
    cache.slot_stride = a.snapshots > 1 ? static_cast<int64_t>(a.c->nb[2] / sizeof(float)) : 0;
    ggml_cuda_op_gated_delta_net_fused_cache(context, node(a.net), cache);
}

// The launcher wants one node that has every term as an operand.
static void launch(Context &context, const fuse_chain_tensors &a)
{
    ggml_tensor all = *a.y;
    all.src[0] = node(a.x);
    all.src[1] = node(a.first);
    for (size_t i = 0; i < a.terms_count; i++)
        all.src[i + 2] = node(a.terms[i]);
    const int count = static_cast<int>(a.terms_count) + 1;
    if (a.head->op == GGML_OP_ADD)
        ggml_cuda_op_fused_add(context, &all, count);
    else
        ggml_cuda_op_fused_mul(context, &all, count);
}

static void launch(Context &context, const fuse_snake_tensors &a)
{
    ggml_cuda_op_snake_fused(context, a.x, a.a, a.inv_b, a.y);
}

static void launch(Context &context, const fuse_activation_mul_tensors &a)
{
    ggml_cuda_op_unary_mul(context, node(a.activation), a.y);
}

static void launch(Context &context, const fuse_relu_sqr_tensors &a)
{
    ggml_cuda_op_relu_sqr(context, node(a.relu), a.y);
}

static void launch(Context &context, const fuse_soft_cap_tensors &a)
{
    ggml_cuda_op_softcap(context, a.y, node(a.inner));
}

bool ggml_cuda_fusion_launch(Context &context, const solder_command *command)
{
#define KERNEL(NUMBER, name)                          \
    case FUSE_KERNEL_##NUMBER:                        \
        launch(context, fuse_##name##_args(command)); \
        return true

    switch (solder_command_kernel(command)) {
        KERNEL(RMS_NORM_MUL, rms_norm_mul);
        KERNEL(NORM_ROPE, norm_rope);
        KERNEL(NORM_ROPE_STORE, norm_rope_store);
        KERNEL(ROPE_STORE, rope_store);
        KERNEL(MAT_VEC, mat_vec);
        KERNEL(ROUTED_MAT_VEC, routed_mat_vec);
        KERNEL(GATE_UP, gate_up);
        KERNEL(ROUTED_GATE_UP, routed_gate_up);
        KERNEL(TOPK_MOE, topk_moe);
        KERNEL(TOPK_THEN_SOFT_MAX, topk_then_soft_max);
        KERNEL(CONV_SILU, conv_silu);
        KERNEL(DELTA_NET_CACHE, delta_net_cache);
        KERNEL(CHAIN, chain);
        KERNEL(SNAKE, snake);
        KERNEL(ACTIVATION_MUL, activation_mul);
        KERNEL(RELU_SQR, relu_sqr);
        KERNEL(SOFT_CAP, soft_cap);
    case SOLDER_KERNEL_NODE:
        return false;
    default:
        GGML_ABORT("no launcher for the rule %s", solder_command_rule(command));
    }
}

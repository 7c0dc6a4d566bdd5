// What ggml-cuda.cu calls in place of its matchers, and what it lends in return.
#pragma once

#include "common.cuh"
#include "rules/fuse.h"

// One for each backend context. If not `enabled`, its plans fuse nothing.
solder_ggml *ggml_cuda_fusion_new(bool enabled);

// For graph_optimize, before the tensors have addresses.
void ggml_cuda_fusion_arrange(solder_ggml *fusion, ggml_cgraph *graph);

// Returns false for an unfused node, which the caller computes.
bool ggml_cuda_fusion_launch(ggml_backend_cuda_context &context, const solder_command *command);

// These stay in ggml-cuda.cu, since they know the GPU.
bool ggml_cuda_should_fuse_mul_mat_vec_f(const ggml_tensor *product);
bool ggml_cuda_should_fuse_mul_mat_vec_q(const ggml_tensor *product);

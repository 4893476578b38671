// Compute pipelines, made from GLSL and cached in memory and on disk.
#pragma once

#include "runtime/device.h"

struct pipeline;
struct VkCommandBuffer_T;

// `reads_texels` says that the shader declares texel buffers; see queue.h for its interface.
// The caller owns a reference to `*obtained`. VKE_ERROR_UNSUPPORTED means that the driver rejects
// this shader, and that the device still works and may take another.
vke_status pipeline_obtain(struct device *device, const char *source, bool reads_texels,
                           struct pipeline **obtained);
// Queued work keeps its own reference. Does nothing for null.
void pipeline_release(struct pipeline *pipeline);

// For batches. Returns `pipeline`, with one more reference.
struct pipeline *pipeline_retain(struct pipeline *pipeline);
// Binds it in a VkCommandBuffer, and says whether it reads texels.
bool pipeline_bind(const struct pipeline *pipeline, struct VkCommandBuffer_T *commands);

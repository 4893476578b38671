// Compute pipelines, made from GLSL and cached in memory and on disk.
#pragma once

#include "runtime/cache.h"
#include "runtime/device.h"

struct pipeline;
struct VkCommandBuffer_T;

// A reference to the pipeline of the source that has this digest, or null if none is at hand.
struct pipeline *pipeline_find(struct device *device, struct digest digest);
// `views` are those that the shader declares; see queue.h for its interface.
// The caller owns a reference to `*obtained`. VKE_ERROR_UNSUPPORTED means that the driver rejects
// this shader, and that the device still works and may take another.
vke_status pipeline_obtain(struct device *device, const char *source, enum views views,
                           struct pipeline **obtained);
// Queued work keeps its own reference. Does nothing for null.
void pipeline_release(struct pipeline *pipeline);

// Destroys the least recently obtained of the pipelines that nobody holds, until the rest are
// within the bound on them. False if they are not, so that holders should let go of some.
bool pipelines_trim(struct device *device);
// For a device that is closing: destroys all its pipelines, released or not.
void pipelines_destroy(struct device *device);

// For batches. Returns `pipeline`, with one more reference.
struct pipeline *pipeline_retain(struct pipeline *pipeline);
// Whether a dispatch of it has ever been queued. The device's lock guards this.
void pipeline_mark_queued(struct pipeline *pipeline);
bool pipeline_was_queued(const struct pipeline *pipeline);
// Binds it in a VkCommandBuffer, and says which views it needs.
enum views pipeline_bind(const struct pipeline *pipeline, struct VkCommandBuffer_T *commands);

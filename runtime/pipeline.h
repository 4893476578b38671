// Compute pipelines, made from GLSL and cached in memory and on disk.
#pragma once

#include "runtime/device.h"

struct pipeline;

// `reads_texels` says that the shader declares texel buffers; see queue.h for its interface.
// The caller owns a reference to `*obtained`.
vke_status pipeline_obtain(struct device *device, const char *source, bool reads_texels,
                           struct pipeline **obtained);
// Queued work keeps its own reference. Does nothing for null.
void pipeline_release(struct pipeline *pipeline);

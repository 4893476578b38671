// A batch: the commands of one submit, and the Vulkan objects that they need. The device's lock is
// held for all of these.
#pragma once

#include "runtime/pool.h"
#include "runtime/queue.h"

enum { BATCH_MAX_COMMANDS = 256, BATCH_STAGING_BYTES = 4 * 1024 * 1024 };

struct batch;

// Where a dispatch's time is added. Zeroed if it is not timed.
struct timing {
    double *total;
    const void *thread; // stands for the thread that asked
};

vke_status batch_create(struct device *device, struct batch **created);
// Does nothing for null.
void batch_destroy(struct batch *batch);

// Readies an empty batch to be filled and submitted under this serial.
void batch_begin(struct batch *batch, uint64_t serial);
double batch_cost(const struct batch *batch);
// Whether it is the first to run any of its pipelines.
bool batch_has_new_pipelines(const struct batch *batch);
// For one more command of this cost and staging size.
bool batch_has_room(const struct batch *batch, double cost, int64_t staging_bytes);

vke_status batch_add_dispatch(struct batch *batch, const struct dispatch *dispatch,
                              struct timing timing);
// Copies between the range and the staging area, and says where in that area.
vke_status batch_add_copy(struct batch *batch, struct binding range, unsigned char **staged);
void batch_forget_timings(struct batch *batch, const void *thread);

vke_status batch_encode(struct batch *batch, VkCommandBuffer *encoded);
// For a batch that is done: adds its times to their totals, and empties it.
vke_status batch_retire(struct batch *batch);

// The ring of batches: submitting them and waiting for them, with the device's lock held.
#pragma once

#include "runtime/batch.h"

enum { RING_BATCHES = 8 };

// Stands for the serial of the last batch that has any work.
#define ALL_WORK UINT64_MAX

// `*ring` is to be destroyed even if this fails.
vke_status ring_create(struct device *device, struct ring **ring);
// Waits for submitted work. If even that fails it returns false, and destroys nothing.
bool ring_destroy(struct ring *ring);

// The batch being filled, with room for one command of this cost and staging size. It may wait,
// and then `yields_lock` is as for ring_wait().
vke_status ring_open_batch(struct ring *ring, double cost, int64_t staging_bytes, bool yields_lock,
                           struct batch **batch);
// Submits the batch being filled, if it has any work.
vke_status ring_submit(struct ring *ring);
// As queue_meet().
vke_status ring_meet(struct ring *ring, struct timeline_point point, bool is_wait);

// Submits if need be, and waits until the batch with this serial is done. If it `yields_lock`,
// other threads may take the lock meanwhile.
vke_status ring_wait(struct ring *ring, uint64_t serial, bool yields_lock);
// Learns which batches are done, without waiting.
vke_status ring_poll(struct ring *ring);
void ring_forget_timings(struct ring *ring, const void *thread);

// Telling a device's progress function how far a load or a save has come.
#pragma once

#include "einsum/device.h"

// Counts the bytes of tensors. Only `total` needs setting.
struct meter {
    int64_t total, done, reported;
    double reported_at;
};

// VKE_ERROR_CANCELLED if the progress function asks to stop.
vke_status meter_advance(struct meter *meter, vke_device *device, int64_t bytes);

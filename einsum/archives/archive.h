// An open archive of either format.
#pragma once

#include "einsum/archives/contents.h"
#include "einsum/npy/inflow.h"

#include <pthread.h>

struct archive_format {
    // Fills in `contents`. `close` follows even if this fails.
    vke_status (*open)(vke_archive *archive);
    // For a member that can be loaded, with `lock` held.
    vke_status (*load)(vke_archive *archive, const struct member *member, vke_device *device,
                       struct meter *meter, vke_tensor **tensor);
    void (*close)(vke_archive *archive);
};

struct vke_archive {
    const struct archive_format *format;
    const char *path;
    struct contents contents;
    pthread_mutex_t lock;
    struct zip *zip; // of an NPZ file
    int *files;      // of safetensors
    int file_count;
};

vke_status archive_open(const struct archive_format *format, const char *path,
                        vke_archive **archive);

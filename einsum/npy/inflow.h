// From stored elements to a tensor, a piece at a time, wherever their bytes come from.
#pragma once

#include "einsum/npy/header.h"
#include "einsum/npy/meter.h"
#include "einsum/tensor.h"

// Bytes that are read in order.
struct inflow {
    // Reads exactly `bytes`.
    vke_status (*read)(struct inflow *inflow, void *data, int64_t bytes);
    int file;
    int64_t offset;
    void *handle; // for what is no plain file
};

struct inflow inflow_of_file(int file, int64_t offset);
// Reads the header of an NPY file that is `file_bytes` long, as npy_header_parse() does.
vke_status inflow_read_header(struct inflow *inflow, int64_t file_bytes, struct npy_header *header);
// Reads the elements that `header` describes into a new tensor.
vke_status inflow_read_tensor(struct inflow *inflow, const struct npy_header *header,
                              vke_device *device, struct meter *meter, vke_tensor **tensor);

// The layout of the tensor that has the elements in the order of the file. It points into both.
struct layout loaded_layout(const struct npy_header *header, int64_t strides[VKE_MAX_RANK]);
int64_t loaded_bytes(const struct npy_header *header);

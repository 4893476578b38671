// The Python dictionary in an NPY header: {'descr': '<f4', 'fortran_order': False, 'shape': (2,)}
#pragma once

#include "einsum/npy/header.h"

// Reads bytes `first` up to `end` of `file` into the header's encoding, order, rank and shape.
vke_status npy_dictionary_parse(const unsigned char *file, int64_t first, int64_t end,
                                struct npy_header *header);

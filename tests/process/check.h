// What the programs of this folder share. Each takes the name of a case.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkeinsum.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                        \
            _Exit(EXIT_FAILURE);                                                                   \
        }                                                                                          \
    } while (0)

#define MUST(call) CHECK((call) == VKE_OK || (fprintf(stderr, "%s\n", vke_last_error()), false))
#define REFUSED(call, words) CHECK((call) == VKE_ERROR_DEVICE && strstr(vke_last_error(), words))

// Enough that adding to them is submitted at once, and not held back for more work.
enum { ELEMENTS = 1 << 22 };

// Leaves work in flight, and more that is not yet submitted, which makes `*first` 3.
static inline void queue_work(vke_device *device, vke_tensor **first)
{
    vke_tensor *all = NULL;
    MUST(vke_tensor_create(device, VKE_F32, 1, (int64_t[]){ELEMENTS}, &all));
    MUST(vke_einsum_into("i->i; a + 1", 1, &all, all));
    MUST(vke_einsum_into("i->i; a + 1", 1, &all, all));
    MUST(vke_select(all, 0, 0, first));
    MUST(vke_einsum_into("->; a * a - 1", 1, first, *first));
    vke_tensor_release(all);
}

static inline float value_of(const vke_tensor *scalar)
{
    float value = 0;
    MUST(vke_tensor_to_host(scalar, &value, sizeof value));
    return value;
}

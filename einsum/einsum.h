// What the entry points that take tensors share.
#pragma once

#include "einsum/program.h"
#include "runtime/text.h"

vke_status check_operand_count(int count);
// Checks the operands and the target, which may be null, and finds the device that all are on.
vke_status check_tensors(int count, vke_tensor *const operands[], const vke_tensor *target,
                         vke_device **device);
// Parses a spec and applies it to checked tensors.
vke_status bind_tensors(struct arena *arena, const char *text, int count,
                        vke_tensor *const operands[], const vke_tensor *target,
                        struct bound_spec *bound);
// vke_einsum_into() on checked tensors.
vke_status einsum_into(const char *spec, int count, vke_tensor *const operands[],
                       vke_tensor *result, const struct run_options *options);

// Building the key under which a program is cached. The target may be null.
void key_append_layout(struct text *key, const struct layout *layout);
void key_append_tensors(struct text *key, int count, vke_tensor *const operands[],
                        const vke_tensor *target);
// Frees the text.
vke_status key_finish(struct text *key, struct digest *digest);

#include "shaders/parameters.h"

#include "runtime/numbers.h"

#include <string.h>

enum { WORDS_BYTES = 16 };

struct header {
    uint64_t tensors[STEP_MAX_TENSORS][2];
    uint32_t origin[STEP_MAX_TENSORS];
    uint32_t sizes[8]; // two vectors, of which the groups take the start
    uint32_t numbers[4];
};

union constant {
    float f32;
    double f64;
    int32_t i32;
    int64_t i64;
    unsigned char words[WORDS_BYTES];
};

// Offsets are unsigned and wrap, which serves negative strides too.
struct axis {
    uint32_t extent, pieces, multiplier, shift;
    uint32_t strides[STEP_MAX_TENSORS];
};

struct byte_range parameters_range(const struct launch *launch, int tensor)
{
    int64_t bytes = type_facts[launch->step->tensors[tensor].type].bytes;
    struct reach reach = launch_reach(launch, tensor);
    int64_t offset = reach.low * bytes & -(int64_t)WORDS_BYTES;
    return (struct byte_range){offset, (reach.high + 1) * bytes - offset,
                               (int)(reach.low * bytes - offset), (int)bytes};
}

// GLSL has no empty arrays, so there is always room for one.
static size_t constant_room(const struct launch *launch)
{
    return (size_t)larger(step_count_constants(launch->step), 1);
}

size_t parameters_size(const struct launch *launch)
{
    size_t size = sizeof(struct header) + constant_room(launch) * sizeof(union constant);
    for (int group = 0; group < launch->group_count; group++)
        size += (size_t)launch->groups[group].padded_rank * sizeof(struct axis);
    return size;
}

static void write_constant(const struct node *node, union constant *constant)
{
    if (node->type == TYPE_F32 || node->type == TYPE_C64 || node->type == TYPE_SCALED_F32)
        constant->f32 = (float)node->number.real;
    else if (node->type == TYPE_F64 || node->type == TYPE_C128 || node->type == TYPE_SCALED_F64)
        constant->f64 = node->number.real;
    else if (node->type == TYPE_I32)
        constant->i32 = (int32_t)node->number.whole;
    else
        constant->i64 = node->number.whole;
}

// Division by a constant as multiplication (Granlund and Montgomery), exact below 2^31.
static void write_axis(const struct step_axis *source, uint64_t pieces, struct axis *axis)
{
    while (((uint64_t)1 << axis->shift) < pieces)
        axis->shift++;
    axis->multiplier = (uint32_t)(((((uint64_t)1 << axis->shift) - pieces) << 32) / pieces + 1);
    axis->pieces = (uint32_t)pieces;
    axis->extent = (uint32_t)source->extent;
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        axis->strides[tensor] = (uint32_t)source->strides[tensor];
}

void parameters_write(const struct launch *launch, void *block)
{
    struct header *header = block;
    memcpy(header->numbers, launch->numbers, sizeof header->numbers);
    for (int index = 0; index < launch->step->tensor_count; index++) {
        const struct step_tensor *tensor = &launch->step->tensors[index];
        int64_t base = parameters_range(launch, index).offset / type_facts[tensor->type].bytes;
        header->origin[index] = (uint32_t)(tensor->offset - base);
        if (!tensor_has_memory(tensor))
            header->tensors[index][0] = (uint64_t)base;
    }

    union constant *constants = (union constant *)(header + 1);
    int written = 0;
    FOR_EACH_NODE(node, launch->step)
        if (node->kind == NODE_CONSTANT)
            write_constant(node, &constants[written++]);

    static const struct step_axis padding = {.extent = 1};
    struct axis *axis = (struct axis *)(constants + constant_room(launch));
    for (int index = 0; index < launch->group_count; index++) {
        const struct group *group = &launch->groups[index];
        header->sizes[index] = (uint32_t)group_pieces(group);
        for (int place = 0; place < group->padded_rank; place++) {
            const struct step_axis *own = place < group->rank ? &group->axes[place] : &padding;
            write_axis(own, (uint64_t)(place == 0 ? group_lead_pieces(group) : own->extent),
                       axis++);
        }
    }
}

void parameters_move(void *block, int tensor, bool has_memory, int64_t shift,
                     struct byte_range *range)
{
    struct header *header = block;
    if (!has_memory) {
        header->tensors[tensor][0] += (uint64_t)shift;
        return;
    }
    int64_t first = range->offset + range->lead + shift * range->element_bytes;
    int growth = (int)(first & (WORDS_BYTES - 1)) - range->lead;
    header->origin[tensor] += (uint32_t)(growth / range->element_bytes);
    range->lead += growth;
    range->bytes += growth;
    range->offset = first - range->lead;
}

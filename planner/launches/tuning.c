#include "planner/launches/tuning.h"

#include "runtime/cache.h"
#include "shaders/kernels/arrange.h"

#include <limits.h>
#include <string.h>

// What an axis is to a step. In a matrix product the middle two are rows and columns.
enum role { ROLE_SHARED, ROLE_FIRST_ONLY, ROLE_SECOND_ONLY, ROLE_FOLDED, ROLES };

enum {
    LONG_LEAD = 256,  // a fastest axis of this length is as good as any longer
    LONG_SIDE = 2048, // the same for the sizes of a step that has two or more large ones
    RUN_ELEMENTS = 4,
};

// Tables change seldom and are read only while planning, so one lock serves them all.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static enum role role_of(const struct step_axis *axis)
{
    if (axis->is_folded)
        return ROLE_FOLDED;
    if ((axis->strides[1] == 0) == (axis->strides[2] == 0))
        return ROLE_SHARED;
    return axis->strides[2] == 0 ? ROLE_FIRST_ONLY : ROLE_SECOND_ONLY;
}

static uint64_t mix(uint64_t pattern, int64_t first, int64_t second, int64_t third)
{
    const uint64_t words[] = {pattern, (uint64_t)first, (uint64_t)second, (uint64_t)third};
    return digest_of(words, sizeof words).low;
}

// Whether a tensor can be read in aligned runs along the axis `lead`.
static bool has_aligned_runs(const struct step *step, int tensor, int lead)
{
    bool is_aligned = step->axes[lead].strides[tensor] == 1 &&
                      tensor_is_aligned(&step->tensors[tensor], RUN_ELEMENTS);
    for (int index = 0; index < step->axis_count; index++)
        is_aligned &= index == lead || step->axes[index].strides[tensor] % RUN_ELEMENTS == 0;
    return is_aligned;
}

static uint64_t pattern_of(const struct step *step)
{
    uint64_t pattern = 0;
    FOR_EACH_NODE(node, step)
        pattern = mix(pattern, node->kind, node->type,
                      node->kind == NODE_TOTAL ? (int)step->fold : (int)node->function);
    for (int inner = 0; inner < step->inner_count; inner++)
        pattern = mix(pattern, step->inner_folds[inner], step->depths[inner].extent,
                      step->weighs_by_softmax);
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        int lead = fastest_axis(step, tensor);
        pattern = mix(
            pattern, step->tensors[tensor].type, lead < 0 ? ROLES : role_of(&step->axes[lead]),
            lead < 0 ? 0
                     : 2 * (lead == fastest_axis(step, 0)) + has_aligned_runs(step, tensor, lead));
    }
    return pattern;
}

static int8_t logarithm(int64_t size)
{
    return (int8_t)(63 - __builtin_clzll((unsigned long long)larger(size + size / 2, 1)));
}

struct step_class step_class_of(const struct step *step)
{
    struct step_class steps = {pattern_of(step)};
    int64_t sizes[ROLES] = {1, 1, 1, 1};
    for (int index = 0; index < step->axis_count; index++)
        sizes[role_of(&step->axes[index])] *= step->axes[index].extent;
    int long_sides = 0;
    for (int role = 0; role < ROLES; role++)
        long_sides += sizes[role] >= LONG_SIDE;
    for (int role = 0; role < ROLES; role++)
        steps.sizes[role] =
            logarithm(long_sides >= 2 ? smaller(sizes[role], LONG_SIDE) : sizes[role]);
    for (int tensor = 0; tensor < STEP_CLASS_SIZES - ROLES; tensor++) {
        int lead = fastest_axis(step, tensor);
        steps.sizes[ROLES + tensor] =
            logarithm(lead < 0 ? 1 : smaller(step->axes[lead].extent, LONG_LEAD));
    }
    return steps;
}

int step_class_distance(const struct step_class *one, const struct step_class *other)
{
    int distance = 0;
    if (one->pattern != other->pattern)
        return INT_MAX;
    for (int index = 0; index < STEP_CLASS_SIZES; index++) {
        if (magnitude(one->sizes[index] - other->sizes[index]) > 1)
            return INT_MAX;
        distance += one->sizes[index] != other->sizes[index];
    }
    return distance;
}

struct tuning_entry tuning_entry_of(struct step_class steps, struct choice choice)
{
    if (!choice.kernel)
        return (struct tuning_entry){steps, TUNING_NO_KERNEL};
    return (struct tuning_entry){steps, (int32_t)(choice.kernel - kernels),
                                 (int32_t)(choice.tile - choice.kernel->tiles), choice.doublings};
}

bool tuning_entry_is_valid(const struct tuning_entry *entry)
{
    return entry->kernel == TUNING_NO_KERNEL ||
           (entry->kernel >= 0 && entry->kernel < kernel_count && entry->tile >= 0 &&
            entry->tile < kernels[entry->kernel].tile_count &&
            magnitude(entry->doublings) <= TUNING_MOST_DOUBLINGS);
}

static struct choice choice_of(const struct tuning_entry *entry)
{
    if (entry->kernel == TUNING_NO_KERNEL)
        return (struct choice){0};
    return (struct choice){&kernels[entry->kernel], &kernels[entry->kernel].tiles[entry->tile],
                           .is_tuned = true, .doublings = entry->doublings};
}

bool tuning_find(const struct tuning *tuning, const struct step *step, struct choice *found)
{
    if (!tuning)
        return false;
    int least = INT_MAX;
    pthread_mutex_lock(&lock);
    struct step_class steps = tuning->count > 0 ? step_class_of(step) : (struct step_class){0};
    for (int index = tuning->count - 1; index >= 0; index--) {
        int distance = step_class_distance(&tuning->entries[index].steps, &steps);
        if (distance < least) {
            least = distance;
            *found = choice_of(&tuning->entries[index]);
        }
    }
    pthread_mutex_unlock(&lock);
    return least < INT_MAX;
}

void tuning_add(struct tuning *tuning, struct tuning_entry entry)
{
    pthread_mutex_lock(&lock);
    int dropped = 0;
    while (dropped < tuning->count &&
           step_class_distance(&tuning->entries[dropped].steps, &entry.steps) != 0)
        dropped++;
    if (dropped == TUNING_MAX_ENTRIES)
        dropped = 0;
    if (dropped < tuning->count) {
        tuning->count--;
        memmove(&tuning->entries[dropped], &tuning->entries[dropped + 1],
                (size_t)(tuning->count - dropped) * sizeof entry);
    }
    tuning->entries[tuning->count++] = entry;
    pthread_mutex_unlock(&lock);
}

void tuning_copy(struct tuning *target, const struct tuning *source)
{
    pthread_mutex_lock(&lock);
    target->count = source ? source->count : 0;
    if (source)
        memcpy(target->entries, source->entries, (size_t)source->count * sizeof *source->entries);
    pthread_mutex_unlock(&lock);
}

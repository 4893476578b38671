// Chooses the digits of a radix sort, and arranges its passes for digits_private.comp or
// digits_shared.comp.
#include "shaders/kernels/arrange.h"

enum {
    SHARED_WIDTH = 4,      // bits, so that each thread has room for a counter of each value
    SHORTEST_SHARED = 256, // a shorter row would leave most of a workgroup idle
    LEAST_PRIVATE_WIDTH = 3,
    ELEMENTS_PER_COUNTER = 4, // at least, in a private chunk
    SHORTEST_CHUNK = 256,
    LONGEST_CHUNK = 8192,
    WORKGROUPS_PER_UNIT = 4,
};

// A CPU runs a workgroup a subgroup at a time, so more threads would only share its memory.
static int private_threads(const struct capabilities *capabilities)
{
    return capabilities->kind == VKE_DEVICE_CPU ? capabilities->subgroup_size
                                                : DIGITS_PRIVATE_THREADS;
}

// A GPU needs the memory for several workgroups at once.
static int widest_private(const struct capabilities *capabilities)
{
    enum { GPU_WIDTH = 6 };
    int64_t values = capabilities->max_shared_bytes / 4 / private_threads(capabilities);
    int width = 63 - __builtin_clzll((unsigned long long)values);
    return capabilities->kind == VKE_DEVICE_CPU ? width : (int)smaller(width, GPU_WIDTH);
}

struct digits digits_for(const struct capabilities *capabilities, const struct kernel *wanted,
                         int64_t rows, int64_t length, int bits)
{
    bool is_shared = wanted && wanted->family == FAMILY_DIGITS
                         ? wanted->arrange == arrange_digits_shared
                         : capabilities->fast_loads == LOADS_VECTOR && length >= SHORTEST_SHARED;
    if (is_shared && DIGITS_SHARED_THREADS <= capabilities->max_workgroup_size)
        return (struct digits){0, bits, SHARED_WIDTH,
                               (int64_t)DIGITS_SHARED_THREADS * DIGITS_SHARED_DEPTH, true};
    int64_t threads =
        (int64_t)capabilities->compute_units * WORKGROUPS_PER_UNIT * private_threads(capabilities);
    int64_t longest =
        smaller(larger(saturating_product(rows, length) / threads, SHORTEST_CHUNK), LONGEST_CHUNK);
    int64_t chunk = divide_up(length, divide_up(length, longest));
    int width = widest_private(capabilities);
    while (width > LEAST_PRIVATE_WIDTH &&
           (int64_t)ELEMENTS_PER_COUNTER << width > chunk + chunk / 8)
        width--;
    return (struct digits){0, bits, (int)divide_up(bits, divide_up(bits, width)), chunk};
}

static void arrange_pass(const struct step *step, const struct capabilities *capabilities,
                         struct launch *launch, int width, int depth)
{
    enum { INSTRUCTIONS = 20 };
    const struct rates *rates = rates_of(capabilities);
    const struct digits *digits = &step->digits;
    int64_t length = step_size(step, true), chunks = divide_up(length, digits->chunk);
    struct group *all = launch_add_group(launch);
    all->axes[all->rank++] = (struct step_axis){step_size(step, false) * chunks};
    all->is_virtual = true;
    group_close(all);
    bool places = step->kind == STEP_PLACE;
    launch_define(launch, "PLACES", places);
    launch_define(launch, "BY_POSITION", digits->is_by_position);
    launch_define(launch, "MOST_VALUES", 1 << width);
    launch_define(launch, "DEPTH", depth);
    launch->numbers[0] = (uint32_t)length;
    launch->numbers[1] = (uint32_t)digits->chunk;
    launch->numbers[2] = (uint32_t)chunks;
    launch->numbers[3] = (uint32_t)(digits->first | digits->bits << 8);
    launch->workgroups = divide_up(group_size(all), digits->is_shared ? 1 : launch->threads);

    double moved = rates->load + rates->wide_byte * type_facts[step->tensors[1].type].bytes;
    double element =
        moved * (places ? 2 : 1) + rates->load + rates->store + rates->instruction * INSTRUCTIONS;
    launch_set_cost(launch, capabilities, (double)group_size(all) * (double)digits->chunk * element,
                    0);
}

bool arrange_digits_private(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    if (step->digits.is_shared)
        return false;
    struct launch *launch = arrangement_add(arrangement, step, capabilities, "digits_private.comp");
    launch->threads = private_threads(capabilities);
    arrange_pass(step, capabilities, launch, widest_private(capabilities),
                 arrangement->tile->depth);
    return true;
}

bool arrange_digits_shared(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement)
{
    if (!step->digits.is_shared)
        return false;
    struct launch *launch = arrangement_add(arrangement, step, capabilities, "digits_shared.comp");
    arrange_pass(step, capabilities, launch, SHARED_WIDTH, arrangement->tile->depth);
    return true;
}

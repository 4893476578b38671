// Matrices that are filled on the device.
#include "commands/cell.h"
#include "commands/commands.h"
#include "commands/operands.h"

#include <sys/random.h>

static bool fill(struct call *call, int64_t number, struct value *result)
{
    struct shape shape;
    struct placement at;
    vke_tensor *made = NULL;
    TRY(shape_from_arguments(call, 0, &shape) && choose_placement(call, &at));
    vke_status status =
        vke_full(at.device, at.dtype, shape.rank, shape.extents, vke_integer(number), &made);
    return give_made(call, status, &made, result);
}

static bool run_zeros(struct call *call, struct value *result)
{
    return fill(call, 0, result);
}

static bool run_ones(struct call *call, struct value *result)
{
    return fill(call, 1, result);
}

static bool run_identity(struct call *call, struct value *result)
{
    struct shape shape;
    struct placement at;
    vke_tensor *made = NULL;
    TRY(shape_from_arguments(call, 0, &shape) && choose_placement(call, &at));
    return give_made(call, vke_identity(at.device, at.dtype, shape.extents[0], &made), &made,
                     result);
}

static vke_scalar number_argument(const struct call *call, uint32_t index, int64_t otherwise)
{
    vke_scalar number = vke_integer(otherwise);
    if (call_argument(call, index))
        number_from(call_argument(call, index), &number);
    return number;
}

static bool run_arange(struct call *call, struct value *result)
{
    struct placement at;
    vke_tensor *made = NULL;
    bool has_start = call_argument(call, 1) != NULL;
    TRY(choose_placement(call, &at));
    vke_status status =
        vke_arange(at.device, at.dtype, has_start ? number_argument(call, 0, 0) : vke_integer(0),
                   number_argument(call, has_start, 0), number_argument(call, 2, 1), &made);
    return give_made(call, status, &made, result);
}

static bool run_linspace(struct call *call, struct value *result)
{
    struct placement at;
    vke_tensor *made = NULL;
    TRY(choose_placement(call, &at));
    vke_status status = vke_linspace(at.device, at.dtype, real_part(number_argument(call, 0, 0)),
                                     real_part(number_argument(call, 1, 0)),
                                     call_argument(call, 2)->integer, &made);
    return give_made(call, status, &made, result);
}

static bool run_random(struct call *call, struct value *result)
{
    struct shape shape;
    struct placement at;
    vke_tensor *made = NULL;
    const struct value *given = call_flag(call, "seed");
    uint64_t seed = given ? (uint64_t)given->integer : 0;
    if (!given && getrandom(&seed, sizeof seed, 0) != sizeof seed)
        return refuse(call, call->head, "No seed", "the system gave no random seed: pass --seed");
    TRY(shape_from_arguments(call, 0, &shape) && choose_placement(call, &at));
    vke_status status = (call_switch(call, "normal") ? vke_normal : vke_uniform)(
        at.device, at.dtype, shape.rank, shape.extents, seed, &made);
    return give_made(call, status, &made, result);
}

#define DIMENSIONS                                                                                 \
    {                                                                                              \
        REST, "dimensions", TYPE_INT, "The size of each axis"                                      \
    }

const struct command creation_commands[] = {
    {.name = "vulkan matrix zeros",
     .description = "Make a matrix of zeros.",
     .search_terms = "create empty new fill",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {DIMENSIONS, DEVICE_FLAG, DTYPE_FLAG},
     .examples = {{"Two rows of three", "vulkan matrix zeros 2 3 | vulkan matrix into-nu",
                   "[[0.0 0.0 0.0] [0.0 0.0 0.0]]"}},
     .run = run_zeros},
    {.name = "vulkan matrix ones",
     .description = "Make a matrix of ones.",
     .search_terms = "create new fill full",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {DIMENSIONS, DEVICE_FLAG, DTYPE_FLAG},
     .examples = {{"A vector of integers",
                   "vulkan matrix ones 3 --dtype i32 | vulkan matrix into-nu", "[1 1 1]"}},
     .run = run_ones},
    {.name = "vulkan matrix identity",
     .description = "Make an identity matrix.",
     .search_terms = "create eye unit diagonal",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "size", TYPE_INT, "The number of rows and of columns"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples = {{"Two by two", "vulkan matrix identity 2 | vulkan matrix into-nu",
                   "[[1.0 0.0] [0.0 1.0]]"}},
     .run = run_identity},
    {.name = "vulkan matrix arange",
     .description = "Make a vector that counts from a start up to, but without, a stop.",
     .search_terms = "create range sequence iota",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "start", TYPE_NUMBER, "The start; alone, the stop, counting from 0"},
                    {OPTIONAL, "stop", TYPE_NUMBER, "The number to stop before"},
                    {OPTIONAL, "step", TYPE_NUMBER, "The distance between numbers (default 1)"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples = {{"From 0", "vulkan matrix arange 3 | vulkan matrix into-nu", "[0.0 1.0 2.0]"},
                  {"In steps", "vulkan matrix arange 1 2 0.25 | vulkan matrix into-nu",
                   "[1.0 1.25 1.5 1.75]"}},
     .run = run_arange},
    {.name = "vulkan matrix linspace",
     .description = "Make a vector of evenly spaced numbers, both ends included.",
     .search_terms = "create range sequence grid",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {{REQUIRED, "start", TYPE_NUMBER, "The first number"},
                    {REQUIRED, "stop", TYPE_NUMBER, "The last number"},
                    {REQUIRED, "count", TYPE_INT, "How many numbers"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples = {{"Five numbers", "vulkan matrix linspace 0 1 5 | vulkan matrix into-nu",
                   "[0.0 0.25 0.5 0.75 1.0]"}},
     .run = run_linspace},
    {.name = "vulkan matrix random",
     .description = "Make a matrix of random numbers between 0 and 1.",
     .search_terms = "create rand uniform normal gaussian noise",
     .input = TYPE_NOTHING,
     .output = TYPE_CUSTOM,
     .parameters = {DIMENSIONS,
                    {FLAG, "seed", TYPE_INT, "Makes the numbers repeatable"},
                    {FLAG, "normal", TYPE_NOTHING, "Draw them with mean 0 and variance 1 instead"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples = {{"The same seed gives the same numbers",
                   "(vulkan matrix random 2 3 --seed 7) == (vulkan matrix random 2 3 --seed 7)",
                   "true"}},
     .run = run_random},
    {0},
};

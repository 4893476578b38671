#include "shaders/kernels/lavapipe/result_view.h"

#include "runtime/numbers.h"
#include "shaders/kernels/arrange.h"
#include "shaders/parameters.h"

enum { WIDEST_UNIT = 32, WIDEST_ELEMENT = 16 };

static int result_bytes(const struct launch *launch)
{
    return type_facts[launch->step->tensors[0].type].bytes;
}

// A repeat may move the range's start to another place among the bytes of its alignment.
static bool suits_view(const struct launch *launch, const struct capabilities *capabilities)
{
    const struct step *step = launch->step;
    int bytes = result_bytes(launch);
    return launch->lanes > 1 && capabilities->float64 && bytes > 1 && bytes <= WIDEST_ELEMENT &&
           larger(step->tensors[0].panel_elements, step_tensor_footprint(step, 0)) >=
               capabilities->min_view_bytes / bytes &&
           parameters_range(launch, 0).bytes + BINDING_ALIGNMENT <= capabilities->max_view_bytes;
}

static bool take_view(struct launch *launch, const struct capabilities *capabilities,
                      int64_t alignment, int narrowest)
{
    int64_t unit =
        smaller(smaller(alignment, WIDEST_UNIT), (int64_t)launch->lanes * result_bytes(launch));
    if (unit < narrowest || !suits_view(launch, capabilities))
        return false;
    launch->view_unit = (int)unit;
    return true;
}

void launch_view_vectors(struct launch *launch, const struct capabilities *capabilities,
                         int64_t alignment)
{
    if (capabilities->scatters_slowly && launch->subgroups == 0)
        take_view(launch, capabilities, alignment, SCATTERED_UNIT);
}

bool launch_go_straight(struct launch *launch, const struct capabilities *capabilities,
                        int64_t alignment, bool repeats)
{
    // With few registers, the constants that round to f16 are loaded anew for each store.
    if ((launch->step->tensors[0].type == TYPE_F16 && capabilities->vector_registers <= 16) ||
        (repeats && step_is_in_place(launch->step)))
        return false;
    // Other steps have ways to scatter in pairs wherever their rows start, which are as fast.
    int narrowest = launch->step->kind == STEP_FOLD
                        ? (int)smaller(result_bytes(launch), SCATTERED_UNIT)
                        : SCATTERED_UNIT;
    launch->subgroups =
        take_view(launch, capabilities, smaller(alignment, STRAIGHT_UNIT), narrowest);
    return launch->subgroups > 0;
}

void launch_deal_subgroups(struct launch *launch, const struct capabilities *capabilities)
{
    enum { MOST_SUBGROUPS = 16, FEWER = 4 };
    int64_t parts = launch->workgroups;
    int count = MOST_SUBGROUPS;
    while (count > 1 &&
           ((parts % count != 0 && step_is_in_place(launch->step)) ||
            parts / count < (int64_t)WORKGROUPS_PER_CORE * capabilities->compute_units))
        count /= FEWER;
    launch->subgroups = count;
    launch->workgroups = divide_up(parts, count);
}

static bool has_neighbours(const struct launch *launch, const struct group *along)
{
    return launch->lanes > 1 && along->axes[0].strides[0] == 1 &&
           tensor_is_strided(&launch->step->tensors[0]);
}

int launch_alignment(const struct launch *launch, const struct group *along)
{
    if (!has_neighbours(launch, along))
        return 0;
    int bytes = result_bytes(launch), alignment = WIDEST_UNIT;
    while (alignment > bytes && !launch_aligns_runs(launch, along, 0, alignment / bytes))
        alignment /= 2;
    return alignment;
}

void launch_view_runs(struct launch *launch, const struct capabilities *capabilities,
                      const struct group *along)
{
    enum { LEAST_VECTORS = 8 }; // of a line whose last run is scattered all the same
    if (!has_neighbours(launch, along) || along->width == 1)
        return;
    int alignment = launch_alignment(launch, along);
    // Wide runs in rows that are not aligned start from where they are, and the ends go apart.
    bool has_ends = alignment < SCATTERED_UNIT && launch->access[0] == RUN_WIDE &&
                    (result_bytes(launch) == 4 || launch->word_tensors & 1);
    int64_t length = along->axes[0].extent;
    if ((!has_ends && length % launch->lanes == 0) || length / launch->lanes >= LEAST_VECTORS)
        launch_view_vectors(launch, capabilities, has_ends ? SCATTERED_UNIT : alignment);
}

bool launch_straighten_pieces(struct launch *launch, const struct capabilities *capabilities,
                              const struct group *along, int64_t length, int64_t piece)
{
    enum { BYTES_IN_WORD = 4 };
    int64_t moved = length % piece, last = moved | piece;
    if (length < piece || !launch_go_straight(launch, capabilities,
                                              smaller(launch_alignment(launch, along),
                                                      (last & -last) * result_bytes(launch)),
                                              moved != 0))
        return false;
    // A moved piece may start within a word of a narrow input.
    if (moved % BYTES_IN_WORD != 0)
        launch->word_tensors &= 1;
    return true;
}

int64_t launch_alignment_in_steps(const struct launch *launch, const struct group *along,
                                  int64_t count)
{
    int64_t counts = along->axes[0].extent | count;
    return smaller(launch_alignment(launch, along), (counts & -counts) * result_bytes(launch));
}

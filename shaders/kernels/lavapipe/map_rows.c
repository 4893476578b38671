// Arranges a step for map_long_rows.comp or map_short_rows.comp.
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/lavapipe/traffic.h"

// Of what map.comp takes to store an element, in its shorter trips.
#define STORE_SHARE 0.7

static struct launch *start_map(const struct step *step, const struct capabilities *capabilities,
                                struct arrangement *arrangement, const char *template_name)
{
    struct launch *launch = arrangement_add(arrangement, step, capabilities, template_name);
    launch->run = launch_vectors_in_turn(launch);
    launch->early_tensors = (1U << step->tensor_count) - 2;
    launch_keep_vectors_whole(launch, 4);
    group_follow_both_orders(launch, launch_add_axes(launch, step, false, 0));
    return launch;
}

// The vectors that a piece may have, if each takes so many instructions. The last piece may read
// all of its own past a tensor's end.
static int most_vectors(const struct launch *launch, const struct tile *tile, int instructions)
{
    int bytes = 1;
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++)
        bytes = (int)larger(bytes, type_facts[launch->step->tensors[tensor].type].bytes);
    return (int)smaller(smaller(tile->repeat, BUFFER_SLACK / launch->lanes / bytes),
                        (int)launch->loading->rates->code_limit / instructions);
}

// For one element, apart from loading the inputs.
static double result_cost(const struct launch *launch, const struct rates *rates,
                          const struct group *along)
{
    return STORE_SHARE * access_cost(launch, rates, along, 1) +
           instruction_cost(launch, rates, launch->weights.finish);
}

static void finish_map(struct launch *launch, const struct capabilities *capabilities,
                       int64_t vectors, int instructions, double work)
{
    const struct group *kept = &launch->groups[0];
    launch->unrolled = (int)vectors * instructions;
    launch->workgroups = group_pieces(kept);
    work += (double)launch->workgroups * locate_cost(launch, rates_of(capabilities), kept);
    launch_take_turns(launch, capabilities, vectors * launch->lanes);
    launch_set_cost(launch, capabilities, work, 0);
}

// Where the rows of the result do not allow the widest stores throughout, they do between their
// ends. Returns how many elements such a store has, or 1 if the ends need no care.
static int set_ends_apart(struct launch *launch)
{
    int bytes = type_facts[launch->step->tensors[0].type].bytes;
    bool has_ends = bytes == 2 ? !(launch->word_tensors & 1) : launch->access[0] != RUN_WIDE;
    if (!has_ends || bytes < 2 || bytes >= SCATTERED_UNIT)
        return 1;
    if (!launch_aligns_runs(launch, &launch->groups[0], 0, SCATTERED_UNIT / bytes))
        launch->word_tensors = 0;
    launch->word_tensors |= bytes == 2;
    launch->access[0] = RUN_WIDE;
    return SCATTERED_UNIT / bytes;
}

// The same for a straight launch, or 0 if it cannot be one.
static int straighten_long_rows(struct launch *launch, const struct capabilities *capabilities)
{
    const struct group *kept = &launch->groups[0];
    int64_t length = kept->axes[0].extent;
    int bytes = type_facts[launch->step->tensors[0].type].bytes;
    int together = (int)smaller(STRAIGHT_UNIT / bytes, launch->lanes);
    if (together == 0 ||
        (launch_alignment(launch, kept) >= together * bytes && length % together == 0))
        return launch_straighten_pieces(launch, capabilities, kept, length, kept->width);
    if (length < kept->width + 2 * together ||
        !launch_go_straight(launch, capabilities, STRAIGHT_UNIT, true))
        return 0;
    launch->word_tensors = 0;
    return together;
}

// How many of a row's runs a piece has, up to `most`.
static int64_t runs_in_piece(const struct launch *launch, int64_t most)
{
    int64_t in_row = group_lead_pieces(&launch->groups[0]), runs = most;
    if (launch->subgroups == 0) {
        while (runs % 2 == 0 && runs / 2 >= in_row)
            runs /= 2;
        return runs;
    }
    runs = divide_up(in_row, divide_up(in_row, most));
    while (in_row % runs != 0 && step_is_in_place(launch->step))
        runs--;
    return runs;
}

bool arrange_map_long_rows(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement)
{
    enum { END_VECTORS = 4 }; // that take as long as a row's ends
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch =
        start_map(step, capabilities, arrangement, "lavapipe/map_long_rows.comp");
    struct group *kept = &launch->groups[0];
    int instructions = launch->weights.finish + STORE_INSTRUCTIONS;
    int64_t length = kept->axes[0].extent,
            runs = most_vectors(launch, arrangement->tile, instructions) / launch->run;
    if (launch->reads_exactly || kept->axes[0].strides[0] != 1 || runs < 1)
        return false;
    launch_choose_runs(launch, kept, ALL_TENSORS);
    launch_choose_table_runs(launch, kept);
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        if (launch->access[tensor] != RUN_WIDE && launch->access[tensor] != RUN_REPEATED)
            return false;
        launch->unit_tensors |= (unsigned)(launch->access[tensor] == RUN_WIDE) << tensor;
    }
    int together = straighten_long_rows(launch, capabilities);
    if (together == 0) {
        together = set_ends_apart(launch);
        launch_view_runs(launch, capabilities, kept);
    }
    double elements =
        (double)(round_up(length, kept->width) + (together > 1 ? END_VECTORS * launch->lanes : 0));
    double row =
        elements * (access_cost(launch, rates, kept, ~1U) + result_cost(launch, rates, kept));
    launch_define(launch, "STORED_TOGETHER", together);
    launch_define(launch, "WHOLE_RUNS", together == 1 && launch_has_whole_runs(launch, kept));
    runs = runs_in_piece(launch, runs);
    kept->width *= runs;
    launch_define(launch, "WHOLE_PIECES", together == 1 && launch_has_whole_runs(launch, kept));
    finish_map(launch, capabilities, runs * launch->run, instructions,
               (double)group_size(kept) / (double)length * row);
    return true;
}

// The fewest rows that fill whole vectors, or more where those are few and the rows are many.
static int64_t rows_at_once(const struct launch *launch, int64_t rows, int64_t columns, int most)
{
    enum { ENOUGH_VECTORS = 16, MANY_PIECES = 8 };
    int64_t count = 1;
    while (count * columns % launch->lanes != 0)
        count *= 2;
    while (count * columns / launch->lanes <= smaller(ENOUGH_VECTORS - 1, most / 2) &&
           (rows % (2 * count) == 0 || rows >= MANY_PIECES * count))
        count *= 2;
    return count;
}

static unsigned tensors_with_stride(const struct step *step, const struct step_axis *axis,
                                    int64_t stride)
{
    unsigned tensors = 0;
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        tensors |= (unsigned)(axis->strides[tensor] == stride) << tensor;
    return tensors;
}

// For the inputs of one row, while the group is still led by its columns. Those whose rows lie
// `apart` need an address for each.
static double row_loading_cost(struct launch *launch, const struct rates *rates, unsigned apart)
{
    enum { NARROW_LOADS = 2 }; // that take as long as starting on a row of narrow elements
    struct group *kept = &launch->groups[0];
    double starting = 0;
    launch_choose_runs(launch, kept, ALL_TENSORS);
    for (int tensor = 1; tensor < launch->step->tensor_count; tensor++) {
        bool is_narrow = type_facts[launch->step->tensors[tensor].type].bytes < 4;
        if (apart >> tensor & 1)
            starting += rates->load * (is_narrow ? NARROW_LOADS : 1);
        // Of a few columns, LLVM loads each as a vector and shuffles those.
        if (kept->axes[0].extent < launch->lanes && kept->axes[1].strides[tensor] == 1 &&
            launch->access[tensor] == RUN_STRIDED)
            launch->access[tensor] = RUN_WIDE;
    }
    return starting + (double)kept->axes[0].extent * access_cost(launch, rates, kept, ~1U);
}

// Makes a second group of the first one's lead. To the `adjoining` tensors all rows are one line.
// Returns how many elements a store has, which the end of that line may lack.
static int run_across_rows(struct launch *launch, const struct capabilities *capabilities,
                           unsigned adjoining, int64_t rows)
{
    struct group *kept = &launch->groups[0];
    struct step_axis column = kept->axes[0], row = kept->axes[1];
    for (int index = 1; index < kept->rank; index++)
        kept->axes[index - 1] = kept->axes[index];
    kept->rank--;
    kept->axes[0] = column;
    kept->axes[0].extent = round_up(column.extent * row.extent, SCATTERED_UNIT);
    launch->word_tensors = 0;
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++)
        launch->access[tensor] = adjoining >> tensor & 1 ? RUN_STRIDED : RUN_IN_ROWS;
    launch_choose_access(launch, kept, adjoining);
    kept->axes[0].extent = column.extent * row.extent;
    bool is_straight = launch_straighten_pieces(launch, capabilities, kept, kept->axes[0].extent,
                                                rows * column.extent);
    // Where much is read from rows that lie apart, a view's instructions leave room for fewer
    // misses. They are the fewest, for their bytes, with elements of 32 bits.
    int bytes = type_facts[launch->step->tensors[0].type].bytes;
    if (bytes == 4 || 2 * step_bytes(launch->step, launch->early_tensors & ~adjoining) <
                          step_bytes(launch->step, 1))
        launch_view_runs(launch, capabilities, kept);
    kept->axes[0] = row;
    group_close(kept);
    struct group *along = launch_add_group(launch);
    along->axes[along->rank++] = column;
    group_close(along);
    if (launch->access[0] != RUN_WIDE || bytes == 1 || is_straight)
        return 1;
    return launch->word_tensors & 1 ? SCATTERED_UNIT / bytes : 2;
}

bool arrange_map_short_rows(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    unsigned in_memory = 0;
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        if (step->tensors[tensor].table_elements > 0)
            return false;
        in_memory |= (unsigned)tensor_has_memory(&step->tensors[tensor]) << tensor;
    }
    struct launch *launch =
        start_map(step, capabilities, arrangement, "lavapipe/map_short_rows.comp");
    struct group *kept = &launch->groups[0];
    if (launch->reads_exactly || kept->rank < 2)
        return false;
    const struct step_axis column = kept->axes[0], row = kept->axes[1];
    unsigned still_along = tensors_with_stride(step, &column, 0),
             unit_along = tensors_with_stride(step, &column, 1),
             back_along = tensors_with_stride(step, &column, -1),
             still_down = tensors_with_stride(step, &row, 0),
             unit_down = tensors_with_stride(step, &row, 1),
             dense_down = tensors_with_stride(step, &row, column.extent),
             adjoining = in_memory & unit_along & dense_down;
    int others = step->tensor_count - __builtin_popcount(adjoining);
    int instructions = launch->weights.finish + STORE_INSTRUCTIONS + others * launch->lanes;
    int most = most_vectors(launch, arrangement->tile, instructions);
    int64_t rows = rows_at_once(launch, row.extent, column.extent, most),
            vectors = rows * column.extent / launch->lanes;
    if (!(adjoining & 1) || vectors > most || column.extent > arrangement->tile->columns)
        return false;
    double loading =
        row_loading_cost(launch, rates, in_memory & ~(still_down | unit_down | dense_down));
    int together = run_across_rows(launch, capabilities, adjoining, rows);
    kept->width = rows;
    launch->unit_tensors = launch->early_tensors;
    launch_define(launch, "COLUMNS", (int)column.extent);
    launch_define(launch, "VECTORS", (int)vectors);
    launch_define(launch, "WHOLE_RUNS", launch_has_whole_runs(launch, kept));
    launch_define(launch, "STORED_TOGETHER",
                  column.extent * row.extent % together != 0 ? together : 1);
    launch_define(launch, "STILL_DOWN", (int)still_down);
    launch_define(launch, "UNIT_DOWN", (int)unit_down);
    launch_define(launch, "DENSE_DOWN", (int)dense_down);
    launch_define(launch, "BACK_ALONG", (int)back_along);
    launch_define(launch, "STILL_ALONG", (int)still_along);
    launch_define(launch, "UNIT_ALONG", (int)unit_along);
    struct nest nest = {{rows, column.extent},
                        {{0, group_size(kept)}},
                        launch->early_tensors & ~(unit_along | still_along | back_along)};
    finish_map(
        launch, capabilities, vectors, instructions,
        traffic_cost(launch, nest) +
            (double)(group_pieces(kept) * rows) *
                (loading + (double)column.extent * result_cost(launch, rates, &launch->groups[1])));
    return true;
}

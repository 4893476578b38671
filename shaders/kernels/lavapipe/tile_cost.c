#include "shaders/kernels/lavapipe/tile_cost.h"

#include "shaders/kernels/lavapipe/pack.h"
#include "shaders/kernels/lavapipe/traffic.h"

#include <math.h>

enum {
    SPARE_REGISTERS = 4, // for the operands on their way to the totals
    TRIP_TOTALS = 12,    // that TRIP_TIME includes
};

// Nanoseconds, fitted to the benchmark: for an instruction on a vector, a trip of a loop and each
// further total of 32 bits or of more that it carries, finding a run or a row along one axis, a
// lane's store, the same through a view and in a straight launch, and a partial result.
#define INSTRUCTION_TIME 0.19
#define TRIP_TIME 12
#define TOTAL_TIME 1
#define WIDE_TOTAL_TIME 3
#define LOCATING_TIME 4
#define ROW_TIME 1.5
#define STORE_TIME 0.8
#define VIEW_STORE_TIME 0.48
#define STRAIGHT_STORE_TIME 0.4
#define PARTIAL_TIME 1.0
// For each use of what is held, where it has no registers left and comes from the stack.
#define HELD_INSTRUCTIONS 0.5
// For a row that is read in runs or words. A core has a further port for those, and so takes only
// this share of the time for them and the arithmetic together.
#define SHUFFLING_INSTRUCTIONS 1.5
#define SHUFFLING_SHARE 0.8
// For a row that is taken from a run across the tile's rows.
#define CROSSING_INSTRUCTIONS 3
// On the arithmetic, where the totals do not fit the registers or wait for one another.
#define CROWDED_FACTOR 1.8

// In instructions, of which a core does two at a time.
static double depth_instructions(const struct launch *launch, const struct tile *tile,
                                 const struct capabilities *capabilities)
{
    enum { LATENCY_INSTRUCTIONS = 9, DECODING_INSTRUCTIONS = 2, PARTING_INSTRUCTIONS = 4 };
    enum { BYTE_INSTRUCTIONS = 12 }; // to take one out of its word, and broadcast it
    const struct step_tensor *tensors = launch->step->tensors;
    const struct type_facts *total = &type_facts[launch->step->finish.nodes[0].type];
    int registers = capabilities->vector_registers, words = total->bytes / 4;
    // Where there are more than 16 registers, one holds a vector of 64-bit numbers too.
    bool are_words_paired = registers > 16 && total->uses & (USES_F64 | USES_I64);
    int totals = tile->rows * tile->run * (are_words_paired ? words / 2 : words);
    // All rows of a tile share what is a function of the right operand alone.
    int shared = step_operand_weight(launch->step, RIGHT), own = launch->weights.body - shared;
    double arithmetic = tile->run * (tile->rows * own + shared);
    double loads = tile->rows * (1 + type_is_complex(tensors[LEFT].type)) +
                   tile->run * fmax(type_facts[tensors[RIGHT].type].bytes / 4.0, 1);
    int kept = totals * (1 + launch_held_count(launch));
    if (kept + SPARE_REGISTERS > registers)
        arithmetic +=
            HELD_INSTRUCTIONS * tile->rows * tile->run * words * launch_held_count(launch);
    if (type_is_complex(tensors[RIGHT].type) && !has_parted_panels(&tensors[RIGHT], launch->lanes))
        arithmetic += PARTING_INSTRUCTIONS * tile->run;
    // A row's own runs or words take further registers, and are cheap while those fit.
    if (launch->access[LEFT] == RUN_WIDE && launch->groups[DEPTH].axes[0].strides[LEFT] != 1)
        arithmetic += tile->rows * CROSSING_INSTRUCTIONS;
    else if (launch->access[LEFT] == RUN_WIDE && kept + tile->rows + tile->run < registers)
        arithmetic =
            fmax(arithmetic, (arithmetic + tile->rows * SHUFFLING_INSTRUCTIONS) * SHUFFLING_SHARE);
    else if (type_facts[tensors[LEFT].type].bytes == 2)
        arithmetic += tile->rows * DECODING_INSTRUCTIONS *
                      (tensors[LEFT].type == TYPE_F16 && launch->access[LEFT] != RUN_WIDE ? 3 : 1);
    if (type_facts[tensors[LEFT].type].bytes == 1)
        arithmetic += tile->rows * BYTE_INSTRUCTIONS;
    if (type_facts[tensors[RIGHT].type].bytes <= 2)
        arithmetic += tile->run * DECODING_INSTRUCTIONS;
    int spare = own > words ? 2 * SPARE_REGISTERS - 2 : SPARE_REGISTERS;
    // With no register left for its positions, LLVM may put all of a straight tile's loads first.
    for (int tensor = 0; launch->subgroups > 0 && tensor < launch->step->tensor_count; tensor++)
        if (!tensor_has_memory(&tensors[tensor]))
            spare = (int)larger(spare, tile->run + 2);
    // There an instruction can also broadcast its own operand. LLVM has it do so for an element
    // that is used once, and then puts all of a total's multiply-adds in one chain.
    bool is_chained =
        registers > 16 && tile->run == 1 && !type_is_complex(launch->step->finish.nodes[0].type);
    bool spills = totals + spare > registers;
    // Totals that do not even fit by themselves are stored and loaded at each step.
    double excess = fmax((double)totals / registers, 1);
    return fmax(fmax(arithmetic, loads), LATENCY_INSTRUCTIONS) * excess * excess *
           (spills || is_chained ? CROWDED_FACTOR : 1);
}

// For an element. One of 16 bits gains by a view only where its bounds are not checked.
static double store_time(const struct launch *launch)
{
    enum { WIDE_UNIT = 16 };
    bool is_cheap = launch->view_unit >= WIDE_UNIT &&
                    (type_facts[launch->step->tensors[0].type].bytes > 2 || launch->subgroups > 0);
    double view_time = launch->subgroups > 0 ? STRAIGHT_STORE_TIME : VIEW_STORE_TIME;
    return stores_per_element(launch) * (is_cheap ? view_time : STORE_TIME);
}

void estimate_tiles(const struct tile *tile, const struct capabilities *capabilities,
                    struct unrolling unrolling, int lines, struct passage passage,
                    struct launch *launch)
{
    const struct rates *rates = rates_of(capabilities);
    const struct group *rows = &launch->groups[ROWS], *columns = &launch->groups[COLUMNS],
                       *depth = &launch->groups[DEPTH];
    int64_t width = (int64_t)tile->run * launch->lanes, band = launch->numbers[1] * columns->width;
    int64_t lead = depth->axes[0].extent, unrolled = unrolling.depth, size = group_size(depth);
    int64_t rest = unrolling.has_remainder ? lead % unrolled : 0;
    double row_tiles = (double)group_size(&launch->groups[BATCH]) *
                       (double)divide_up(group_size(rows), tile->rows);
    double tiles = row_tiles * (double)divide_up(group_pieces(columns) * columns->width, width);
    double bands = (double)divide_up(group_pieces(columns) * columns->width, band);
    // A straight launch fills its last band up, and otherwise the thread that has it ends early.
    if (launch->subgroups > 0 || group_size(&launch->groups[BATCH]) < capabilities->compute_units)
        tiles = row_tiles * bands * (double)band / (double)width;
    double setups = (launch->subgroups > 0 ? tiles : row_tiles * bands) * tile->rows * rows->rank;
    int64_t trips =
        size / lead / lines * (lead / unrolled + rest / 4 + rest % 4) - (size == unrolled * lines);
    double outputs = (double)(tile->rows * width);
    double finishing = access_cost(launch, rates, columns, ~launch->early_tensors & ~1U) +
                       instruction_cost(launch, rates, launch->weights.finish);
    double instructions = (double)size * depth_instructions(launch, tile, capabilities);
    double locating = tile->run * (columns->rank - 1) * (columns->width == 1 ? 3 : 1);
    double trip = TRIP_TIME + (double)larger(tile->rows * tile->run - TRIP_TOTALS, 0) *
                                  (tile->bytes > 4 ? WIDE_TOTAL_TIME : TOTAL_TIME);
    int64_t piece_depth = passage_depth(launch, passage), pieces = divide_up(size, piece_depth);
    // Each piece stores its totals, and a further launch loads them.
    finishing += pieces > 1 ? (double)pieces * PARTIAL_TIME : 0;
    double one_tile = instructions * INSTRUCTION_TIME + (double)(trips + 1) * trip +
                      locating * LOCATING_TIME + outputs * (store_time(launch) + finishing);
    struct nest nest = {{[ROWS] = tile->rows, [COLUMNS] = width, [DEPTH] = piece_depth},
                        {{COLUMNS, band}, {ROWS, group_size(rows)}, {COLUMNS, group_size(columns)}},
                        1U | launch->early_tensors,
                        {[LEFT] = ROWS, [RIGHT] = COLUMNS}};
    one_tile += crowded_store_cost(launch, &nest);
    launch_set_cost(launch, capabilities,
                    tiles * one_tile + setups * ROW_TIME + traffic_cost(launch, nest), size);
}

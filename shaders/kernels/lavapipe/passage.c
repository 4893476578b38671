#include "shaders/kernels/lavapipe/passage.h"

#include "shaders/kernels/lavapipe/fetch.h"
#include "shaders/kernels/lavapipe/result_view.h"

#include <math.h>

enum {
    BAND_BYTES = 256 * 1024,     // of the right operand, to stay in a core's own cache
    FETCHED_BYTES = 128 * 1024,  // likewise, of an operand that is fetched
    PIECE_DEPTH = 512,           // at most, of a depth that is better in pieces...
    LEAST_PIECES = 3,            // ...of which there are then so many
    LONG_LINE_BYTES = 64 * 1024, // along the depth, of which 16 fill a core's own cache
    FAR_BYTES = 10 << 20,        // of a left operand that comes from memory again for each band...
    FAR_BAND = 96,               // ...which then has so many columns, if a cache can feed them
    NARROW_BAND = 48,            // columns at least, of a workgroup that goes down...
    STREAMED_BAND = 256,         // ...and at most, for a core to fetch ahead along the result...
    STREAMED_BYTES = 64 * 1024,  // ...as far as they have no more of the right operand than this
    WORKGROUP_WORK = 1 << 16,    // multiply-adds, beside which starting a workgroup does not count
};

// Whether the depth goes across the lines of an operand that the last cache holds, and a core's own
// does not. Beside a far larger operand, or in a few pieces, the partial results cost more than
// that.
static bool is_crossed(const struct step *step, int tensor)
{
    enum { FEW_PIECES = 4, FAR_LARGER = 4 };
    double bytes = step_bytes(step, 1U << tensor);
    return !step->axes[fastest_axis(step, tensor)].is_folded && bytes > BAND_BYTES &&
           bytes <= UNCACHED_BYTES && step_size(step, true) > (int64_t)FEW_PIECES * PIECE_DEPTH &&
           FAR_LARGER * bytes >= step_bytes(step, 1U << (LEFT + RIGHT - tensor));
}

// Whether the depth has so many pieces, and their partial results are few beside the operands.
static bool pieces_pay(const struct step *step, int64_t length, int64_t least_pieces)
{
    enum { OPERANDS_PER_PARTIAL = 4 };
    int64_t pieces = step_size(step, true) / length;
    return pieces >= least_pieces &&
           (double)pieces * (double)step_size(step, false) * OPERANDS_PER_PARTIAL <=
               (double)step_tensor_footprint(step, LEFT) +
                   (double)step_tensor_footprint(step, RIGHT);
}

struct depths {
    int64_t least, most;
};

// From one depth to the next.
static int64_t leap_bytes(const struct launch *launch, int tensor)
{
    return magnitude(launch->groups[DEPTH].axes[0].strides[tensor]) *
           type_facts[launch->step->tensors[tensor].type].bytes;
}

// The depths for which it pays to fetch a part of an operand, if there are any. They take a tile
// from line to line of a large one: further apart than a prefetcher follows, and through more
// series than it follows at once.
static struct depths fetched_depths(const struct launch *launch, int tensor)
{
    enum { LEAP_BYTES = 256, SPAN_BYTES = 32 * 1024, SERIES = 8, LARGE_BYTES = 6 << 20 };
    enum { LINES_PAGES_APART = 128 }; // that a core's cache holds
    enum { LEAST_WORK = 64 }; // for each of its lines, below which a tile's loads are close enough
    const struct step *step = launch->step;
    int64_t uses = group_size(&launch->groups[tensor == LEFT ? COLUMNS : ROWS]);
    int bytes = type_facts[step->tensors[tensor].type].bytes;
    int64_t leap = leap_bytes(launch, tensor);
    bool could_pass_end = launch->reads_exactly && bytes == 2; // as whole words are loaded
    if (step->tensors[tensor].panel_elements > 0 || could_pass_end || leap < LEAP_BYTES ||
        step_bytes(step, 1U << tensor) <= LARGE_BYTES)
        return (struct depths){0};
    return (struct depths){
        larger(larger(SERIES, SPAN_BYTES / leap) + 1, LEAST_WORK / uses),
        smaller(LINES_PAGES_APART * divide_up(PAGE_BYTES, leap & -leap), PIECE_DEPTH)};
}

// The shorter the pieces, the longer a part's runs. They are halved while they could be halved
// again.
static int64_t fetched_piece_depth(const struct step *step, struct depths depths)
{
    int64_t length = depths.most;
    while (length / 4 >= depths.least && pieces_pay(step, length / 4, 1))
        length /= 2;
    return length;
}

// The tensor, or 0 if the core fetches so much of its depth ahead by itself.
static int unless_followed(const struct launch *launch, int tensor, int64_t depth,
                           const struct capabilities *capabilities)
{
    int64_t span = depth * smaller(leap_bytes(launch, tensor), PAGE_BYTES);
    return span > (int64_t)capabilities->followed_pages * PAGE_BYTES ? tensor : 0;
}

struct passage choose_passage(const struct step *step, const struct launch *launch,
                              const struct capabilities *capabilities)
{
    bool is_left_larger =
        step_bytes(launch->step, 1U << LEFT) > step_bytes(launch->step, 1U << RIGHT);
    int fetched = is_left_larger ? LEFT : RIGHT;
    struct depths depths = fetched_depths(launch, fetched);
    int64_t depth = step_size(step, true);
    if (depth >= depths.least && depth <= depths.most)
        return (struct passage){unless_followed(launch, fetched, depth, capabilities)};
    if (depths.most > 0 && pieces_pay(step, depths.most, 1)) {
        int64_t piece = fetched_piece_depth(step, depths);
        return (struct passage){unless_followed(launch, fetched, piece, capabilities), piece};
    }
    // A long depth of several axes, or across an operand's lines, takes each tile through more
    // short runs than a core's cache holds, and a very long one through longer lines.
    bool outgrows_cache =
        launch->groups[DEPTH].rank > 1 || is_crossed(step, LEFT) || is_crossed(step, RIGHT) ||
        depth > LONG_LINE_BYTES / type_facts[type_facts[step->tensors[RIGHT].type].loaded].bytes;
    return (struct passage){
        0, outgrows_cache && pieces_pay(step, PIECE_DEPTH, LEAST_PIECES) ? PIECE_DEPTH : 0};
}

// Whether a tile had better take its rows from all over the left operand. A CPU then fetches ahead
// along each, which it does not where loads go back and forth between rows within a page. The
// stores are spread too, so the result must not be far larger. Where its rows share lines and
// its columns lie pages apart, each would be stored in several places, so it must be far smaller.
static bool spreads_rows(const struct launch *launch, struct passage passage)
{
    enum { FAR_LARGER = 4, FAR_SMALLER = 2 };
    const struct step_tensor *left = &launch->step->tensors[LEFT];
    const struct group *columns = &launch->groups[COLUMNS], *depth = &launch->groups[DEPTH];
    int64_t length = group_size(depth);
    bool has_rows_of_its_own = left->panel_elements == 0 && depth->rank == 1 &&
                               magnitude(depth->axes[0].strides[LEFT]) == 1 &&
                               magnitude(launch->groups[ROWS].axes[0].strides[LEFT]) >= length;
    int bytes = type_facts[launch->step->tensors[0].type].bytes;
    bool has_far_columns =
        magnitude(launch->groups[ROWS].axes[0].strides[0]) < CACHE_LINE_BYTES / bytes &&
        magnitude(columns->axes[0].strides[0]) >= PAGE_BYTES / bytes;
    return has_rows_of_its_own && length * type_facts[left->type].bytes > CACHE_LINE_BYTES &&
           (has_far_columns ? group_size(columns) <= length / FAR_SMALLER
                            : group_size(columns) < FAR_LARGER * length) &&
           passage.fetched != LEFT;
}

// A short last band saves no time: lavapipe deals each thread an equal share of the workgroups
// beforehand, and a straight launch fills it up. So this is the number of tiles, from `widest`
// down to half of it, that leaves little over.
static int64_t even_band(int64_t tiles, int64_t widest)
{
    enum { AMPLE_TILES = 32 };        // in a band, with which little is ever left over
    const double halving_time = 0.04; // what it adds to go through the left operand twice as often
    if (widest >= AMPLE_TILES)
        return widest;
    int64_t found = widest;
    double least = INFINITY;
    for (int64_t band = widest; 2 * band >= widest; band--) {
        double time = (double)round_up(tiles, band) *
                      (1 + halving_time * ((double)widest / (double)band - 1));
        if (time < least) {
            least = time;
            found = band;
        }
    }
    return found;
}

// In tiles of `width` columns, as far as the caches go.
static int64_t widest_band(const struct launch *launch, int64_t width, struct passage passage,
                           bool goes_down, const struct capabilities *capabilities)
{
    const struct group *columns = &launch->groups[COLUMNS];
    int64_t depth = passage_depth(launch, passage);
    int64_t panel_bytes = depth * width * type_facts[launch->step->tensors[RIGHT].type].bytes;
    int64_t row_bytes = depth * type_facts[launch->step->tensors[LEFT].type].bytes;
    int64_t fed = capabilities->own_cache_bytes > 0 ? capabilities->own_cache_bytes / 2 : INT64_MAX;
    int64_t widest =
        larger((passage.fetched == RIGHT ? FETCHED_BYTES : BAND_BYTES) / panel_bytes, 1);
    if (group_size(&launch->groups[ROWS]) > FAR_BYTES / row_bytes)
        widest = larger(widest, smaller(FAR_BAND / width, fed / panel_bytes));
    int64_t streamed = columns->axes[0].strides[0] == 1 ? STREAMED_BAND : 0,
            narrow = larger(smaller(STREAMED_BYTES * width / panel_bytes, streamed), NARROW_BAND);
    if (goes_down)
        widest = smaller(widest, divide_up(smaller(columns->axes[0].extent, narrow), width));
    return widest;
}

void launch_add_passage(struct launch *launch, const struct tile *tile, struct passage passage,
                        bool goes_down, const struct capabilities *capabilities)
{
    const struct group *columns = &launch->groups[COLUMNS];
    int64_t depth = passage_depth(launch, passage), batches = group_size(&launch->groups[BATCH]);
    int64_t width = (int64_t)tile->run * launch->lanes, pieces = width / columns->width;
    int64_t row_tiles = divide_up(group_size(&launch->groups[ROWS]), tile->rows),
            column_tiles = divide_up(group_pieces(columns), pieces);
    int64_t wanted = (int64_t)WORKGROUPS_PER_CORE * capabilities->compute_units;
    int64_t row_bytes = depth * type_facts[launch->step->tensors[LEFT].type].bytes;
    int64_t fewest_bands = larger(
        divide_up(column_tiles, widest_band(launch, width, passage, goes_down, capabilities)),
        smaller(wanted / (batches * row_tiles), column_tiles));
    int64_t band = even_band(column_tiles, divide_up(column_tiles, fewest_bands));
    int64_t bands = divide_up(column_tiles, band);
    int64_t rows = passage.fetched == RIGHT  ? row_tiles
                   : passage.fetched == LEFT ? FETCHED_BYTES / (row_bytes * tile->rows)
                                             : WORKGROUP_WORK / (band * width * tile->rows * depth);
    rows = larger(smaller(rows, batches * bands * row_tiles / wanted), 1);
    rows = divide_up(row_tiles, divide_up(row_tiles, rows));

    struct group *order = launch_add_group(launch);
    order->axes[0] = (struct step_axis){divide_up(row_tiles, rows), {rows * tile->rows}};
    order->axes[1] = (struct step_axis){bands, {0, band * pieces}};
    order->axes[2] = (struct step_axis){batches, {0, 0, 1}};
    order->rank = order->padded_rank = 3;
    order->is_virtual = launch->keeps_many_totals = true;
    launch->numbers[0] = (uint32_t)(rows * tile->rows);
    launch->numbers[1] = (uint32_t)(band * pieces);
    launch->numbers[2] = spreads_rows(launch, passage) ? (uint32_t)row_tiles : 1;
    launch->workgroups = group_size(order);
    struct nest part = {{[ROWS] = rows * tile->rows, [COLUMNS] = band * width, [DEPTH] = depth}};
    launch_add_fetch(launch, &part, passage.fetched);
}

void launch_straighten_tiles(struct launch *launch, const struct tile *tile,
                             const struct capabilities *capabilities)
{
    enum { DEPTH_PER_BYTE = 128 }; // of a result's element, beyond which its store does not count
    const struct group *columns = &launch->groups[COLUMNS];
    struct group *order = &launch->groups[WORKGROUPS];
    int64_t rows = group_size(&launch->groups[ROWS]), length = columns->axes[0].extent;
    int64_t pieces = group_pieces(columns);
    int64_t band = launch->numbers[1] / tile->run, bands = order->axes[1].extent;
    bool repeats = rows % tile->rows != 0 || bands * band * tile->run != pieces;
    int bytes = type_facts[launch->step->tensors[0].type].bytes;
    if (group_size(&launch->groups[DEPTH]) > (int64_t)DEPTH_PER_BYTE * bytes ||
        length % launch->lanes != 0 ||
        !launch_go_straight(launch, capabilities, launch_alignment(launch, columns), repeats))
        return;
    const struct step_axis axes[] = {{band, {0, tile->run}},
                                     {divide_up(rows, tile->rows), {tile->rows}},
                                     order->axes[1],
                                     order->axes[2]};
    order->rank = 0;
    for (const struct step_axis *axis = axes; axis < axes + COUNT_OF(axes); axis++)
        if (axis->extent > 1)
            order->axes[order->rank++] = *axis;
    group_close(order);
    launch->numbers[0] = (uint32_t)((pieces - 1) / tile->run * tile->run);
    launch->workgroups = group_size(order);
    launch_deal_subgroups(launch, capabilities);
}

// The table of kernels. The planner ranks its rows and their tiles; the tests force each in turn.
// Adding a kernel is a template, a function that arranges a step for it, and a row.
#pragma once

#include "runtime/text.h"
#include "shaders/launch.h"
#include "shaders/parts.h"

enum family {
    FAMILY_MAP,
    FAMILY_PERMUTE,
    FAMILY_REDUCE,
    FAMILY_BLOCKS, // each of its shaders serves one shape
    FAMILY_CONTRACT,
    FAMILY_NESTED,
    FAMILY_SCAN,
    FAMILY_SELECT,
    FAMILY_SEGMENTS,
    FAMILY_BINS,
    FAMILY_DIGITS,
};

// Bits, for the makes of GPU that differ in which tiles suit them.
enum make {
    MAKE_NVIDIA = 1 << 0,
    MAKE_AMD = 1 << 1,
    MAKE_INTEL = 1 << 2,
    MAKE_APPLE = 1 << 3,
    MAKE_OTHER = 1 << 4, // phones, for the most part
};

// The compile-time sizes of a kernel. Its template says which it uses, and how.
struct tile {
    int threads; // 0: one subgroup
    int run, repeat;
    int rows, columns, depth;
    int thread_rows, thread_columns;
    int subgroup_columns;     // a subgroup's tile is this wide, and as high as its lanes reach
    bool fits_rows;           // it leaves out the threads of rows that the step does not have
    bool rows_are_neighbours; // neighbouring threads have neighbouring rows, not parts of one
    unsigned makes;           // that use it without tuning; 0: all
    int bytes;                // the size of value that it is meant for; 0: any
    double speed;             // relative to the kernel's best tile; 0: the same
};

static inline double tile_speed(const struct tile *tile)
{
    return tile->speed > 0 ? tile->speed : 1;
}

// A step, ready to run. A kernel that needs the step in another form turns it into `parts`, with a
// launch for each: those that pack its operands, and then its own. A lone launch may point to the
// step.
struct arrangement {
    const struct kernel *kernel;
    const struct tile *tile;
    struct weights weights; // of the step, on this device
    int launch_count;
    // A longer fold would be inaccurate, or outlast a loop limit or a submit, and must be split.
    // 0: no fold.
    int64_t fold_limit;
    // The kernel's own choice of how much of the fold each piece takes, which its cost counts on.
    // 0: it has none.
    int64_t wanted_fold;
    struct launch launches[MAX_PARTS];
    struct step_parts parts;
};

struct kernel {
    const char *name;
    enum family family;
    enum loads loads;
    // Fills in the launches and their costs, or returns false to decline the step.
    bool (*arrange)(const struct step *step, const struct capabilities *capabilities,
                    struct arrangement *arrangement);
    const struct tile *tiles;
    int tile_count;
    bool uses_matrix_units; // and so takes only sums of f16 or bf16 products
    bool can_broadcast;     // it also takes a STEP_BROADCAST, and a chain of folds over one row
};

extern const struct kernel kernels[];
extern const int kernel_count;

// Appends the kernel's name and the tile's sizes, which tell it from any other.
void tile_describe(const struct kernel *kernel, const struct tile *tile, struct text *text);

// Whether the device can run the kernel at all, however slowly.
bool kernel_runs_on(const struct kernel *kernel, const struct capabilities *capabilities);

// Whether the planner may choose a tile by its estimated cost. Tuning tries the others too.
bool tile_is_default(const struct kernel *kernel, const struct tile *tile,
                     const struct capabilities *capabilities);

// Returns false if the kernel, or the tile, does not take this step on this device. The step is
// normalised, and its kept and folded sizes and its offsets are each below 2^31.
bool kernel_arrange(const struct kernel *kernel, const struct tile *tile, const struct step *step,
                    const struct capabilities *capabilities, struct arrangement *arrangement);

// select.c: the most places that a kernel sorts onto at once, for values of this type.
int64_t select_max_places(enum value_type type);
// digits.c: how to sort rows by so many bits. It suits the `wanted` kernel, if that is one of
// FAMILY_DIGITS.
struct digits digits_for(const struct capabilities *capabilities, const struct kernel *wanted,
                         int64_t rows, int64_t length, int bits);

static inline struct launch *arrangement_main(struct arrangement *arrangement)
{
    return &arrangement->launches[arrangement->launch_count - 1];
}

// Estimated nanoseconds, with the cost of starting the launches.
double arrangement_cost(const struct arrangement *arrangement,
                        const struct capabilities *capabilities);
// No kernel but a scalar one is ever estimated below this.
double least_tiled_cost(const struct capabilities *capabilities);

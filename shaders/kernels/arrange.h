// What the files of this folder share.
#pragma once

#include "runtime/numbers.h"
#include "shaders/kernels/kernel.h"

#define ALL_TENSORS (~0U)

enum { CACHE_LINE_BYTES = 64, PAGE_BYTES = 4096 };
enum { UNCACHED_BYTES = 30 << 20 }; // of a tensor that is beyond a CPU's last cache
// Of a run whose elements the lanes pick one by one, as each is an instruction or more.
enum { LONGEST_PICKED_RUN = 2 };
enum { WORKGROUPS_PER_CORE = 8 }; // so that a CPU's cores end at about the same time
// For an element of each invocation, as lavapipe stores lane by lane.
enum { STORE_INSTRUCTIONS = 12 };
// The digits of a radix sort are chosen before its kernel is, so those have one tile each.
enum { DIGITS_PRIVATE_THREADS = 32, DIGITS_SHARED_THREADS = 128, DIGITS_SHARED_DEPTH = 8 };

static inline const struct rates *rates_of(const struct capabilities *capabilities)
{
    return loading_of(capabilities->fast_loads)->rates;
}

// Nanoseconds on one compute unit for `weight` instructions of the launch's formula.
double instruction_cost(const struct launch *launch, const struct rates *rates, double weight);
// The same for one element of each of the `tensors`, accessed in runs along `along`.
double access_cost(const struct launch *launch, const struct rates *rates,
                   const struct group *along, unsigned tensors);
// The same for a team to find one piece of a group.
double locate_cost(const struct launch *launch, const struct rates *rates,
                   const struct group *group);
// Sets the launch's cost from its work on one compute unit, and the length of its fold: a long one
// will be split until the device is busy.
void launch_set_cost(struct launch *launch, const struct capabilities *capabilities, double work,
                     int64_t fold_size);

// Adds a launch with the kernel's loads and the tile's threads and run.
struct launch *arrangement_add(struct arrangement *arrangement, const struct step *step,
                               const struct capabilities *capabilities, const char *template_name);
// Adds a group of the step's folded axes, or of the kept ones but for those of places, ordered by
// tensor `by`.
struct group *launch_add_axes(struct launch *launch, const struct step *step, bool is_folded,
                              int by);
// Adds a group of the step's axes of places, which counts as their numbers do.
struct group *launch_add_places(struct launch *launch, const struct step *step);
// Where the lanes share a run, most are idle along an axis such as that of x, y and z. They can
// instead pick their elements along a longer one, if `arrange` is asked to skip short axes. This
// keeps the cheaper of the two.
typedef bool arrange_with_lead(const struct step *step, const struct capabilities *capabilities,
                               bool skips_short_axes, struct arrangement *arrangement);
bool arrange_best_lead(const struct step *step, const struct capabilities *capabilities,
                       struct arrangement *arrangement, arrange_with_lead *arrange);
// Where the lanes share a run, a workgroup takes longer to start than a few elements take. So it
// does the work of several in turn, each of which has so many `elements`.
void launch_take_turns(struct launch *launch, const struct capabilities *capabilities,
                       int64_t elements);
// Where the lanes share a run: how many vectors of the result to load for and store, before the
// next.
int launch_vectors_in_turn(const struct launch *launch);
// Where a CPU copies short lines between tensors that its caches do not hold, it waits for each
// line that does not follow an earlier one. So a map takes only a few along the result's next axis,
// and then goes along the input's.
void group_follow_both_orders(const struct launch *launch, struct group *kept);
// The index of the axis with the tensor's smallest stride other than 0, or -1.
int fastest_axis(const struct step *step, int tensor);
// The same among the axes that are not `taken`, which are bits.
int fastest_other_axis(const struct step *step, int tensor, uint64_t taken);
// The size of the largest value that the step computes with.
int widest_value_bytes(const struct step *step);
// How many bytes the step uses of the `tensors`, which are bits.
double step_bytes(const struct step *step, unsigned tensors);

bool arrange_map(const struct step *step, const struct capabilities *capabilities,
                 struct arrangement *arrangement);
bool arrange_map_long_rows(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement);
bool arrange_map_short_rows(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement);
bool arrange_permute_registers(const struct step *step, const struct capabilities *capabilities,
                               struct arrangement *arrangement);
bool arrange_permute_shared(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement);
bool arrange_small_blocks(const struct step *step, const struct capabilities *capabilities,
                          struct arrangement *arrangement);
bool arrange_blocks_in_lanes(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement);
bool arrange_nested_matrices(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement);
bool arrange_reduce_columns(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement);
bool arrange_reduce_rows(const struct step *step, const struct capabilities *capabilities,
                         struct arrangement *arrangement);
bool arrange_rows_together(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement);
bool arrange_nested_rows(const struct step *step, const struct capabilities *capabilities,
                         struct arrangement *arrangement);
bool arrange_nested_shared(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement);
bool arrange_contract_texel(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement);
bool arrange_contract_uniform(const struct step *step, const struct capabilities *capabilities,
                              struct arrangement *arrangement);
bool arrange_contract_dots(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement);
bool arrange_contract_matrices(const struct step *step, const struct capabilities *capabilities,
                               struct arrangement *arrangement);
bool arrange_contract_shared(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement);
bool arrange_scan_columns(const struct step *step, const struct capabilities *capabilities,
                          struct arrangement *arrangement);
bool arrange_scan_rows(const struct step *step, const struct capabilities *capabilities,
                       struct arrangement *arrangement);
bool arrange_select(const struct step *step, const struct capabilities *capabilities,
                    struct arrangement *arrangement);
bool arrange_segments(const struct step *step, const struct capabilities *capabilities,
                      struct arrangement *arrangement);
bool arrange_bins(const struct step *step, const struct capabilities *capabilities,
                  struct arrangement *arrangement);
bool arrange_digits_private(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement);
bool arrange_digits_shared(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement);

// Where the lanes share runs and a map only copies, keeps LLVM from taking the loaded vectors
// apart. Whether that is faster depends on the kernel and the elements: `widths` has 4, 8 or both,
// in bytes.
void launch_keep_vectors_whole(struct launch *launch, int widths);

// Whether the lanes share runs that never overhang, and so need no masks.
static inline bool launch_has_whole_runs(const struct launch *launch, const struct group *along)
{
    return launch->lanes > 1 && along->axes[0].extent % along->width == 0;
}

// Gives each piece of `kept` a team, and returns how many are paid for, idle teams included. The
// `parts` of a split fold fill the teams that the pieces alone would leave idle.
static inline double launch_deal_columns(struct launch *launch, const struct group *kept,
                                         int64_t parts)
{
    int64_t teams = launch->threads / launch->lanes;
    launch->workgroups = divide_up(group_pieces(kept), teams);
    return (double)round_up(group_pieces(kept) * parts, teams) / (double)parts;
}

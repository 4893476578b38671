// Lanes that branch apart wait in parties, and the one that is earliest in the routine goes on. As
// a construct's blocks all come before its end, they meet there again.
#include "tests/gpu/trace/machine.h"

#include "runtime/cache.h"
#include "runtime/numbers.h"
#include "tests/gpu/trace/arithmetic.h"
#include "tests/gpu/trace/lanes.h"

#include <math.h>
#include <string.h>

enum {
    MAX_WARPS = 32,
    FEWEST_SAMPLES = 4,
    MOST_SAMPLES = 64,
    // In operations: no workgroup is started after so many, and one that takes this many is stuck.
    SAMPLING_BUDGET = 500000,
    MAX_OPERATIONS = 500000000,
};

struct party {
    int position, size;
    uint32_t warps[MAX_WARPS];
};

struct machine {
    const struct routine *routine;
    const struct traced_launch *launch;
    struct traffic *traffic;
    struct lane_pool pool;
    struct content *cells;
    unsigned char *shared;
    bool *shared_is_known; // for each byte
    int warp_count, waiting_count;
    struct party active, *waiting; // the earliest comes last
    int64_t operations;
};

static const struct content data = {.is_data = true};

static bool is_active(const struct machine *machine, int lane)
{
    return machine->active.warps[lane / WARP] >> lane % WARP & 1;
}

static void join(const struct machine *machine, struct party *party, const struct party *others)
{
    party->size += others->size;
    for (int warp = 0; warp < machine->warp_count; warp++)
        party->warps[warp] |= others->warps[warp];
}

static void wait_at(struct machine *machine, struct party party, int position)
{
    int place = machine->waiting_count;
    while (place > 0 && machine->waiting[place - 1].position < position)
        place--;
    if (place > 0 && machine->waiting[place - 1].position == position) {
        join(machine, &machine->waiting[place - 1], &party);
        return;
    }
    memmove(&machine->waiting[place + 1], &machine->waiting[place],
            (machine->waiting_count++ - place) * sizeof party);
    party.position = position;
    machine->waiting[place] = party;
}

static void jump_unless(struct machine *machine, struct content condition, int target)
{
    struct party *active = &machine->active;
    if (!condition.lanes) {
        active->position = condition.common == 0 ? target : active->position;
        return;
    }
    struct party leaving = {0};
    for (int lane = 0; lane < machine->routine->threads; lane++)
        leaving.warps[lane / WARP] |= (uint32_t)(condition.lanes->each[lane] == 0) << lane % WARP;
    for (int warp = 0; warp < machine->warp_count; warp++)
        leaving.size += __builtin_popcount(leaving.warps[warp] &= active->warps[warp]);
    if (leaving.size == active->size) {
        active->position = target;
    } else if (leaving.size > 0) {
        for (int warp = 0; warp < machine->warp_count; warp++)
            active->warps[warp] &= ~leaving.warps[warp];
        active->size -= leaving.size;
        wait_at(machine, leaving, target);
    }
}

static struct content select_by(struct machine *machine, struct content condition,
                                struct content chosen, struct content otherwise)
{
    if (!condition.lanes)
        return condition.is_data ? data : condition.common ? chosen : otherwise;
    if (chosen.is_data || otherwise.is_data)
        return data;
    struct content result = content_new(&machine->pool);
    for (int lane = 0; lane < machine->pool.count; lane++)
        result.lanes->each[lane] =
            condition.lanes->each[lane] ? in_lane(chosen, lane) : in_lane(otherwise, lane);
    return result;
}

// Assigns in the active lanes, and of those only where `numbers`, if it has lanes, names the cell.
static void assign(struct machine *machine, int number, struct content numbers,
                   struct content value)
{
    struct content *cell = &machine->cells[number], result = value;
    if (numbers.lanes || machine->active.size < machine->routine->threads) {
        result = value.is_data || cell->is_data ? data : content_new(&machine->pool);
        for (int lane = 0; result.lanes && lane < machine->pool.count; lane++) {
            bool takes = is_active(machine, lane) &&
                         (!numbers.lanes || numbers.lanes->each[lane] == (uint64_t)number);
            result.lanes->each[lane] = in_lane(takes ? value : *cell, lane);
        }
    }
    cell_take(&machine->pool, cell, result);
}

static bool is_within(struct cell_range variable, uint64_t number)
{
    return number - variable.first < (uint64_t)variable.count;
}

static void scatter(struct machine *machine, struct cell_range variable, struct content numbers,
                    struct content value)
{
    if (numbers.lanes || numbers.is_data)
        for (int index = 0; index < variable.count; index++)
            assign(machine, variable.first + index, numbers, numbers.is_data ? data : value);
    else if (is_within(variable, numbers.common))
        assign(machine, (int)numbers.common, numbers, value);
}

static struct content read_bytes(const void *memory, size_t size, uint64_t address, int bits)
{
    struct content result = {0};
    size_t bytes = divide_up(bits, 8);
    if (address > size || bytes > size - address)
        return data;
    memcpy(&result.common, (const char *)memory + address, bytes);
    return result;
}

// A word of a tensor: the same each time, and like a random index into a short axis.
static struct content made_up_word(const struct machine *machine, uint64_t address)
{
    enum { BOUND = 1000 };
    int tensor = (int)(address >> TENSOR_ADDRESS_BITS) - 1;
    if (machine->launch->long_indices >> (tensor & (STEP_MAX_TENSORS - 1)) & 1 && address % 8 == 4)
        return (struct content){0};
    return (struct content){.common = digest_of(&address, sizeof address).low % BOUND};
}

// What one lane gets from an operation that reads at `place`.
static struct content read_at(const struct machine *machine, const struct operation *operation,
                              uint64_t place)
{
    size_t shared_bytes = machine->routine->shared_bytes;
    switch (operation->code) {
    case CODE_GATHER:
        return is_within(operation->variable, place) ? machine->cells[place] : data;
    case CODE_READ_PARAMETERS:
        return read_bytes(machine->launch->parameters, machine->launch->parameter_bytes, place,
                          operation->bits);
    case CODE_READ_TENSOR:
        return made_up_word(machine, place);
    case CODE_READ_SHARED:
        return place < shared_bytes && machine->shared_is_known[place]
                   ? read_bytes(machine->shared, shared_bytes, place, operation->bits)
                   : data;
    default: // the first workgroup of the dispatch
        return read_bytes(&(uint32_t){0}, sizeof(uint32_t), place, operation->bits);
    }
}

static struct content read_in_lanes(struct machine *machine, const struct operation *operation,
                                    struct content places)
{
    if (!places.lanes)
        return places.is_data ? data : read_at(machine, operation, places.common);
    for (int lane = 0; lane < machine->pool.count; lane++)
        if (is_active(machine, lane) &&
            read_at(machine, operation, places.lanes->each[lane]).is_data)
            return data;
    struct content result = content_new(&machine->pool);
    for (int lane = 0; lane < machine->pool.count; lane++)
        result.lanes->each[lane] =
            in_lane(read_at(machine, operation, places.lanes->each[lane]), lane);
    return result;
}

static void write_shared(struct machine *machine, int bits, struct content places,
                         struct content value)
{
    int bytes = (int)divide_up(bits, 8);
    for (int lane = 0; lane < machine->pool.count; lane++) {
        uint64_t place = in_lane(places, lane), written = in_lane(value, lane);
        if (is_active(machine, lane) && place + bytes <= (uint64_t)machine->routine->shared_bytes) {
            memcpy(machine->shared + place, &written, bytes);
            memset(machine->shared_is_known + place, !value.is_data, bytes);
        }
    }
}

// Of the subgroup that starts at `first`, or its end if none is.
static int first_active(const struct machine *machine, int first)
{
    int end = (int)smaller(first + machine->routine->subgroup_size, machine->pool.count);
    while (first < end && !is_active(machine, first))
        first++;
    return first;
}

static struct content shuffle(struct machine *machine, enum code code, struct content value,
                              struct content sources)
{
    if (!value.lanes || (code == CODE_SHUFFLE && sources.is_data))
        return value.lanes ? data : value;
    struct content result = content_new(&machine->pool);
    int size = machine->routine->subgroup_size;
    for (int lane = 0; lane < machine->pool.count; lane++) {
        int first = lane / size * size;
        int source = code == CODE_FIRST ? first_active(machine, first)
                                        : first + (int)(in_lane(sources, lane) % size);
        result.lanes->each[lane] = value.lanes->each[source % machine->pool.count];
    }
    return result;
}

static vke_status count_access(struct machine *machine, struct access access,
                               struct content addresses, struct content stride)
{
    if (addresses.is_data || stride.is_data)
        return fail(VKE_ERROR_UNSUPPORTED, "an address depends on a value that is not traced");
    if (access.lines > 0) {
        int size = machine->routine->subgroup_size;
        for (int first = 0; first < machine->routine->threads; first += size)
            if (is_active(machine, first))
                TRY(traffic_add_matrix(machine->traffic, access, in_lane(addresses, first),
                                       in_lane(stride, first)));
        return VKE_OK;
    }
    uint64_t common[WARP];
    for (int lane = 0; lane < WARP; lane++)
        common[lane] = addresses.common;
    for (int warp = 0; warp < machine->warp_count; warp++)
        if (machine->active.warps[warp] != 0)
            TRY(traffic_add_warp(machine->traffic, access,
                                 addresses.lanes ? addresses.lanes->each + warp * WARP : common,
                                 machine->active.warps[warp]));
    return VKE_OK;
}

static vke_status perform(struct machine *machine, const struct operation *operation)
{
    struct content first = machine->cells[operation->inputs[0]], result = first;
    struct content second = machine->cells[operation->inputs[1]];
    switch (operation->code) {
    case CODE_COPY:
        break;
    case CODE_SELECT:
        result = select_by(machine, first, second, machine->cells[operation->inputs[2]]);
        break;
    case CODE_GATHER:
    case CODE_READ_PARAMETERS:
    case CODE_READ_PUSHED:
    case CODE_READ_TENSOR:
    case CODE_READ_SHARED:
        result = read_in_lanes(machine, operation, first);
        break;
    case CODE_SHUFFLE:
    case CODE_FIRST:
        result = shuffle(machine, operation->code, first, second);
        break;
    case CODE_ASSIGN:
        assign(machine, operation->result, data, first);
        return VKE_OK;
    case CODE_SCATTER:
        scatter(machine, operation->variable, first, second);
        return VKE_OK;
    case CODE_WRITE_SHARED:
        write_shared(machine, operation->bits, first, second);
        return VKE_OK;
    case CODE_ACCESS:
        return count_access(machine, operation->access, first, second);
    case CODE_JUMP:
        machine->active.position = operation->target;
        return VKE_OK;
    case CODE_JUMP_UNLESS:
        if (first.is_data)
            return fail(VKE_ERROR_UNSUPPORTED, "an access depends on a branch that is not traced");
        jump_unless(machine, first, operation->target);
        return VKE_OK;
    default:
        if (first.is_data || second.is_data)
            result = data;
        else if (first.lanes || second.lanes)
            result =
                content_calculate(&machine->pool, operation->code, operation->bits, first, second);
        else
            result.common =
                calculate(operation->code, operation->bits, first.common, second.common);
    }
    cell_take(&machine->pool, &machine->cells[operation->result], result);
    return VKE_OK;
}

static vke_status run_workgroup(struct machine *machine, int64_t workgroup)
{
    const struct routine *routine = machine->routine;
    struct party *active = &machine->active;
    machine->cells[CELL_WORKGROUP].common = workgroup;
    memset(machine->shared_is_known, 0, routine->shared_bytes);
    *active = (struct party){.size = routine->threads};
    for (int lane = 0; lane < routine->threads; lane++)
        active->warps[lane / WARP] |= 1U << lane % WARP;

    for (;; machine->operations++) {
        int count = machine->waiting_count;
        if (count > 0 && machine->waiting[count - 1].position <= active->position) {
            wait_at(machine, *active, active->position);
            *active = machine->waiting[--machine->waiting_count];
        }
        if (active->position == routine->operation_count)
            return VKE_OK;
        if (machine->operations > MAX_OPERATIONS)
            return fail(VKE_ERROR_LIMIT, "a workgroup does not come to an end");
        TRY(perform(machine, &routine->operations[active->position++]));
    }
}

static vke_status start(struct machine *machine)
{
    const struct routine *routine = machine->routine;
    struct arena *arena = &machine->pool.arena;
    machine->warp_count = (int)divide_up(routine->threads, WARP);
    machine->pool.count = machine->warp_count * WARP;
    if (machine->warp_count > MAX_WARPS)
        return fail(VKE_ERROR_LIMIT, "a workgroup has more than %d threads", MAX_WARPS * WARP);
    TRY(ARENA_NEW(arena, machine->cells, routine->cell_count));
    TRY(ARENA_NEW(arena, machine->shared, routine->shared_bytes));
    TRY(ARENA_NEW(arena, machine->shared_is_known, routine->shared_bytes));
    TRY(ARENA_NEW(arena, machine->waiting, routine->threads));
    for (int cell = 0; cell < routine->cell_count; cell++)
        machine->cells[cell].common = routine->cells[cell].value;
    struct content threads = content_new(&machine->pool);
    for (int lane = 0; lane < machine->pool.count; lane++)
        threads.lanes->each[lane] = lane;
    machine->cells[CELL_DATA] = data;
    cell_take(&machine->pool, &machine->cells[CELL_THREAD], threads);
    return VKE_OK;
}

// A step through the workgroups that comes to each once, and spreads the first few evenly.
static int64_t golden_step(int64_t count)
{
    for (int64_t step = (int64_t)((double)count * (sqrt(5) - 1) / 2);; step++) {
        int64_t divisor = count;
        for (int64_t rest = step, next = 0; rest != 0; divisor = rest, rest = next)
            next = divisor % rest;
        if (divisor == 1)
            return step;
    }
}

vke_status machine_sample(const struct routine *routine, const struct traced_launch *launch,
                          struct traffic *traffic, int *sampled)
{
    struct machine machine = {routine, launch, traffic};
    vke_status status = start(&machine);
    int64_t step = golden_step(launch->workgroups);
    for (*sampled = 0; status == VKE_OK && *sampled < smaller(launch->workgroups, MOST_SAMPLES) &&
                       (*sampled < FEWEST_SAMPLES || machine.operations < SAMPLING_BUDGET);
         ++*sampled)
        status = run_workgroup(&machine, (*sampled + 1) * step % launch->workgroups);
    arena_free(&machine.pool.arena);
    return status;
}

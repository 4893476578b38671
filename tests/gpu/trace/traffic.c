#include "tests/gpu/trace/traffic.h"

#include "runtime/numbers.h"

enum { BANK_BYTES = 4, PHASE_BYTES = 128, MATRIX_LINES_AT_ONCE = 8 };

// `units` are as wide as the access or a bank, and `slots` of them lie side by side in the banks.
static int turns_of_phase(const uint64_t *units, int count, int slots)
{
    uint64_t firsts[WARP];
    uint32_t taken = 0;
    int turns = 1, rivals[WARP] = {0};
    for (int lane = 0; lane < count; lane++) {
        int slot = (int)(units[lane] & (slots - 1));
        if (!(taken >> slot & 1)) {
            taken |= 1U << slot;
            firsts[slot] = units[lane];
        } else if (firsts[slot] != units[lane]) {
            int earlier = 0;
            while (units[earlier] != units[lane])
                earlier++;
            rivals[slot] += earlier == lane;
            turns = (int)larger(turns, 1 + rivals[slot]);
        }
    }
    return turns;
}

static void add_shared_request(struct shared_traffic *traffic, int width,
                               const uint64_t addresses[WARP], int offset, uint32_t active)
{
    int shift = __builtin_ctz((unsigned)larger(width, BANK_BYTES)), lanes = PHASE_BYTES >> shift;
    for (int first = 0; first < WARP; first += lanes) {
        uint64_t units[WARP];
        int count = 0;
        for (int lane = first; lane < first + lanes; lane++)
            if (active >> lane & 1)
                units[count++] = (addresses[lane] + offset) >> shift;
        traffic->phases += count > 0;
        traffic->turns += count > 0 ? turns_of_phase(units, count, lanes) : 0;
        traffic->bytes_by_width[__builtin_ctz(width)] += count * width;
    }
}

static void add_tensor_request(struct tensor_traffic *traffic, struct access access,
                               const uint64_t addresses[WARP], int offset, uint32_t active)
{
    uint64_t sectors[WARP], highest = 0;
    uint32_t used[WARP];
    int count = 0, places = 0;
    for (uint32_t left = active; left != 0; left &= left - 1) {
        uint64_t address = addresses[__builtin_ctz(left)] + offset, sector = address / SECTOR_BYTES;
        int found = sector > highest ? -1 : count - 1;
        while (found >= 0 && sectors[found] != sector)
            found--;
        if (found < 0) {
            found = count++;
            sectors[found] = sector;
            used[found] = 0;
            highest = sector > highest ? sector : highest;
        }
        uint32_t bytes = ((1U << access.width) - 1) << address % SECTOR_BYTES;
        places += !(used[found] & bytes);
        used[found] |= bytes;
    }
    traffic->bytes_by_width[__builtin_ctz(access.width)] += places * access.width;
    traffic->lane_bytes += __builtin_popcount(active) * access.width;
    if (!access.is_store && places == 1 && (active & (active - 1)) != 0) {
        traffic->broadcasts++;
        return;
    }
    traffic->requests++;
    traffic->sectors += count;
    traffic->used_bytes += places * access.width;
}

vke_status traffic_add_warp(struct traffic *traffic, struct access access,
                            const uint64_t addresses[WARP], uint32_t active)
{
    uint64_t first = addresses[__builtin_ctz(active)], tensor = (first >> TENSOR_ADDRESS_BITS) - 1;
    if (!access.is_shared && tensor >= STEP_MAX_TENSORS)
        return fail(VKE_ERROR_INTERNAL, "the shader reaches an address that is in no tensor");
    if (first % access.width != 0)
        return fail(VKE_ERROR_INTERNAL, "the shader's access of %d bytes is not aligned",
                    access.width);
    for (int offset = 0; offset < access.bytes; offset += access.width)
        if (access.is_shared)
            add_shared_request(&traffic->shared[access.is_store], access.width, addresses, offset,
                               active);
        else
            add_tensor_request(&traffic->tensors[tensor][access.is_store], access, addresses,
                               offset, active);
    return VKE_OK;
}

vke_status traffic_add_matrix(struct traffic *traffic, struct access access, uint64_t address,
                              uint64_t stride)
{
    int pieces = access.bytes / access.width, count = access.lines * pieces;
    access.bytes = access.width;
    for (int first = 0; first < count; first += WARP) {
        uint64_t addresses[WARP] = {0};
        uint32_t active = 0;
        for (int lane = 0; lane < WARP && first + lane < count; lane++) {
            int block = (first + lane) / MATRIX_LINES_AT_ONCE;
            int line = block / pieces * MATRIX_LINES_AT_ONCE + lane % MATRIX_LINES_AT_ONCE;
            addresses[lane] = address + line * stride + (uint64_t)(block % pieces) * access.width;
            active |= 1U << lane;
        }
        TRY(traffic_add_warp(traffic, access, addresses, active));
    }
    return VKE_OK;
}

int commonest_width(const int64_t bytes_by_width[WIDTHS])
{
    int best = 0;
    for (int index = 1; index < WIDTHS; index++)
        best = bytes_by_width[index] > bytes_by_width[best] ? index : best;
    return 1 << best;
}

#include "tests/support/reference.h"

#include <math.h>

void reference_philox(uint64_t seed, uint32_t words[4])
{
    uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    for (int pass = 0; pass < 10; pass++) {
        uint64_t first = words[0] * (uint64_t)0xd2511f53, second = words[2] * (uint64_t)0xcd9e8d57;
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ key[0];
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ key[1];
        words[3] = (uint32_t)first;
        key[0] += 0x9e3779b9;
        key[1] += 0xbb67ae85;
    }
}

element reference_random(const struct node *node, int64_t position)
{
    bool is_normal = node->function == FUNCTION_NORMAL;
    uint32_t words[4] = {(uint32_t)position, (uint32_t)(position >> 32), is_normal, 0};
    reference_philox((uint64_t)node->number.whole, words);
    long double first = words[0] * 0x1p-32L + words[1] * 0x1p-64L;
    long double second = words[2] * 0x1p-32L + words[3] * 0x1p-64L;
    if (is_normal)
        return sqrtl(-2 * logl(first + 0x1p-65L)) * cosl(2 * M_PIl * second);
    long double steps = node->type == TYPE_F64 ? 0x1p53L : 0x1p24L;
    return floorl(first * steps) / steps;
}

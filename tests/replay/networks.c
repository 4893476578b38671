#include "tests/replay/networks.h"

#include "runtime/numbers.h"

enum { MAX_TERMS = 24 };

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJ";

static int draw(uint64_t *state, int bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (uint64_t)bound);
}

void write_network(uint64_t seed, struct text *line)
{
    static const int extents[] = {2, 2, 3, 4, 7, 8, 16, 24};
    static const char *const formulas[] = {"", "", "", "; max(add(...))",
                                           "; tanh(mean(multiply(...)))"};
    static const char *const dtypes[] = {"f32", "f32", "f16", "f64"};
    static const char *const options[] = {"", "", "", "slices=12", "limit=400000"};
    uint64_t state = seed;
    int terms = 2 + draw(&state, MAX_TERMS - 1), labels = terms + 1 + draw(&state, terms / 2 + 1);
    uint64_t held[MAX_TERMS + 1] = {0}; // bits of labels, for each term and then the output
    for (int label = 0; label < (int)smaller(labels, COUNT_OF(letters) - 1); label++) {
        held[label % terms] |= (uint64_t)1 << label;
        held[draw(&state, 8) == 0 ? terms : draw(&state, terms)] |= (uint64_t)1 << label;
    }
    for (int term = 0; term <= terms; term++) {
        text_format(line, "%s", term == terms ? "->" : term > 0 ? "," : "");
        for (int count = 0, first = draw(&state, 64); count < 64; count++)
            if (held[term] >> (first + 27 * count) % 64 & 1)
                text_append(line, &letters[(first + 27 * count) % 64], 1);
    }
    text_format(line, "%s |", formulas[draw(&state, COUNT_OF(formulas))]);
    for (int label = 0; letters[label]; label++)
        text_format(line, " %c=%d", letters[label], extents[draw(&state, COUNT_OF(extents))]);
    const char *dtype = dtypes[draw(&state, COUNT_OF(dtypes))];
    text_format(line, " | %s | describe %s", dtype, options[draw(&state, COUNT_OF(options))]);
}

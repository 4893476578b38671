// A branch that waits for a fold's totals, and so parts its loads from its stores. With both in one basic block, the
// time that LLVM takes grows with about the cube of the loads: to seconds for a hundred vectors.

uint any_bits(uint moved) { return moved; }
uint64_t any_bits(uint64_t moved) { return moved; }
uint64_t any_bits(u64vec2 moved) { return moved.x | moved.y; }
#if USES_F64 && USES_MOMENTS
uint64_t any_bits(dvec4 moved) { return to_moved(moved.x + moved.y + moved.z + moved.w); }
#endif
#define BITS_OF(total) any_bits(to_moved(encode_total(total)))

// Zero, but only known once the first `count` totals are.
int settle_run(Total totals[RUN], int count) {
    uint bits = 0;
    UNROLL for (int index = 0; index < count; index++)
        bits |= uint(BITS_OF(totals[index]));
    return int(bits & hidden_zero());
}

// Where a block loads few vectors, the branch would cost more than it saves. A straight launch may have none, and
// needs none: lavapipe gives each of its stores a block.
#define COMPILES_FAST(vectors) (SUBGROUPS != 0 || (vectors) <= 32)

// Precedes a statement, which is always done. Mesa flattens a short branch unless that has another in it.
#define ONCE_SETTLED(vectors, zero) \
    BRANCH if (COMPILES_FAST(vectors) || (zero) == 0) BRANCH if (COMPILES_FAST(vectors) || hidden_zero() == 0)

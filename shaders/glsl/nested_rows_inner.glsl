// One inner fold of nested_rows.comp: included once for each, with OWN() giving that fold's names.

OWN(Early) OWN(fixed_early)[OWN(DEPTH)][RUN];
OWN(Late) OWN(fixed_late)[RUN];
OWN(Settled) OWN(values)[TOGETHER][RUN];

void OWN(load_fixed)(Offsets start) {
    UNROLL for (uint depth = 0; depth < OWN(DEPTH); depth++)
        OWN(load_early_part)(FIXED_TENSORS, start, strides_of(OWN(DEPTH_AXIS)), depth, strides_of(KEPT), remaining,
                             OWN(fixed_early)[depth]);
    OWN(load_late_part)(FIXED_TENSORS, start, NO_OFFSETS, 0, strides_of(KEPT), remaining, OWN(fixed_late));
}

void OWN(fold_inner)(Offsets at[TOGETHER], const int count) {
    OWN(Total) totals[TOGETHER][RUN];
    UNROLL for (int turn = 0; turn < count; turn++)
        UNROLL for (int index = 0; index < RUN; index++)
            totals[turn][index] = OWN(neutral)();
    UNROLL for (uint depth = 0; depth < OWN(DEPTH); depth++) {
        UNROLL for (int turn = 0; turn < count; turn++) {
            OWN(Early) run[RUN] = OWN(fixed_early)[depth];
            OWN(load_early_part)(~FIXED_TENSORS, at[turn], strides_of(OWN(DEPTH_AXIS)), depth, strides_of(KEPT), remaining, run);
            UNROLL for (int index = 0; index < RUN; index++)
                totals[turn][index] = OWN(accumulate)(totals[turn][index], run[index]);
        }
    }
    UNROLL for (int turn = 0; turn < count; turn++) {
        OWN(Late) run[RUN] = OWN(fixed_late);
        OWN(load_late_part)(~FIXED_TENSORS, at[turn], NO_OFFSETS, 0, strides_of(KEPT), remaining, run);
        UNROLL for (int index = 0; index < RUN; index++) {
            inner_0 = values_0[turn][index];
            OWN(values)[turn][index] = OWN(settle)(totals[turn][index], run[index]);
        }
    }
}

#undef OWN

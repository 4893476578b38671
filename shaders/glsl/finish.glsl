// The last piece before the template. By now the generator has supplied:
//
//   Early, load_early(), load_early_run()   the inputs that the template loads: those of the body
//   Late, load_late(), load_late_run()      the inputs that are read after the fold
//   Total, accumulate()                     a fold's state, and the body with one step of the fold
//   combine(), neutral()                    the fold itself
//   term_of()                               the body alone, unless the fold sums products
//   Squared, element_of()                   with SUMS_SQUARES, what the body squares
//   Settled, evaluate()                     a Total (without a fold: Early), and the finish
//
// A body whose inputs are not all early reads the others from a variable `late`, which the template sets.
// In a step that broadcasts, settle() is the finish, Settled its result, and evaluate() the broadcast.
// Inner fold N has the same names, ending in _N, up to settle_N(). The template puts what that gives
// into inner_N before it calls anything of a later fold. load_early_part() and load_late_part() load
// only the chosen members; see members.glsl.
//
// Newer lavapipe runs the body of a `for` loop once more with no lane active, and the body of a short
// `if` regardless, and still performs any load whose address all lanes share. So loops that load are
// written `do ... while`, and every such address is valid even where its value is not wanted.

#ifdef Total
Total accumulate_if(bool is_present, Total total, Early early) {
    Total next = accumulate(total, early);
    return is_present ? next : total;
}
#endif

void finish(Settled total, Offsets at) { store(offset_in(at, 0), evaluate(total, load_late(at))); }

void finish_loaded_run(Settled totals[RUN], Late late[RUN], Offsets at, Offsets strides, uint remaining, Fill fill) {
    Value0 results[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        results[index] = evaluate(totals[index], late[index]);
    store_run(offset_in(at, 0), offset_in(strides, 0), remaining, fill, results);
}

void finish_loaded_run(Settled totals[RUN], Late late[RUN], Offsets at, Offsets strides, uint remaining) {
    finish_loaded_run(totals, late, at, strides, remaining, ANY_FILL);
}

void finish_run(Settled totals[RUN], Offsets at, Offsets strides, uint remaining, Fill fill) {
    Late late[RUN];
    load_late_run(at, strides, remaining, late);
    finish_loaded_run(totals, late, at, strides, remaining, fill);
}

void finish_run(Settled totals[RUN], Offsets at, Offsets strides, uint remaining) { finish_run(totals, at, strides, remaining, ANY_FILL); }

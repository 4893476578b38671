    // The run starts `ahead` elements into some rows of COLUMNS, of which `remaining` exist, `stride` apart. The
    // macros are bits, for the tensors that stay still or move by one element, down the rows and along each.
    const bool IS_STILL_DOWN = (STILL_DOWN >> TENSOR & 1) != 0, IS_UNIT_DOWN = (UNIT_DOWN >> TENSOR & 1) != 0;
    const bool IS_STILL_ALONG = (STILL_ALONG >> TENSOR & 1) != 0, IS_UNIT_ALONG = (UNIT_ALONG >> TENSOR & 1) != 0;
    UNROLL for (int index = 0; index < RUN; index++) {
        uint starts[LANES], aheads[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            uint row = (ahead + index * LANES + lane) / COLUMNS, column = (ahead + index * LANES + lane) % COLUMNS;
            starts[lane] = at + (IS_STILL_DOWN || IS_UNIT_DOWN ? 0 : min(row, remaining - 1) * stride) +
                           (IS_STILL_ALONG || IS_UNIT_ALONG ? 0 : column * offset_in(strides_of(GROUP_1), TENSOR));
            aheads[lane] = (IS_UNIT_DOWN ? row : 0) + (IS_UNIT_ALONG ? column : 0);
        }
        run[index] = PICK(starts, aheads);
    }

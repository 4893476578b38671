    // The run starts `ahead` elements into some rows of COLUMNS, of which `remaining` exist, `stride` apart.
    uint along = offset_in(strides_of(GROUP_1), TENSOR);
#if IS_POSITIONS
    UNROLL for (int index = 0; index < RUN; index++) {
        uint place = place_in_run(index) + ahead % COLUMNS;
        uint row = (STILL_DOWN >> TENSOR & 1) != 0 ? 0 : ahead / COLUMNS + place / COLUMNS;
        run[index] = LOAD(at + row * stride + place % COLUMNS * along, 0);
    }
#else
    // The macros are bits, for the tensors whose strides are compiled in. Down the rows those stay still, or move by one
    // element or by a row's length. Along a row they stay still, or move one element on or back.
    const bool IS_UNIT_DOWN = (UNIT_DOWN >> TENSOR & 1) != 0, IS_DENSE_DOWN = (DENSE_DOWN >> TENSOR & 1) != 0;
    const bool IS_UNIT_ALONG = (UNIT_ALONG >> TENSOR & 1) != 0, IS_BACK_ALONG = (BACK_ALONG >> TENSOR & 1) != 0;
    const bool IS_FIXED_DOWN = ((STILL_DOWN | UNIT_DOWN | DENSE_DOWN) >> TENSOR & 1) != 0;
    const bool IS_FIXED_ALONG = ((STILL_ALONG | UNIT_ALONG | BACK_ALONG) >> TENSOR & 1) != 0;
    uint lowest = IS_BACK_ALONG ? at - (COLUMNS - 1) : at;
    UNROLL for (int index = 0; index < RUN; index++) {
        uint starts[LANES], aheads[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            uint row = (ahead + index * LANES + lane) / COLUMNS, column = (ahead + index * LANES + lane) % COLUMNS;
            starts[lane] = lowest + (IS_FIXED_DOWN ? 0 : min(row, remaining - 1) * stride) + (IS_FIXED_ALONG ? 0 : column * along);
            aheads[lane] = (IS_UNIT_DOWN ? row : IS_DENSE_DOWN ? row * COLUMNS : 0) +
                           (IS_UNIT_ALONG ? column : IS_BACK_ALONG ? COLUMNS - 1 - column : 0);
        }
        run[index] = PICK(starts, aheads);
    }
#endif

// What the contraction templates share. Tensor 1, the left operand, lacks the column axes, and
// tensor 2, the right operand, lacks the row axes. With HOLDS_LATE the body has further inputs, which lack
// the depth, and are held beside each total.
const Group BATCH_AXES = GROUP_0;
const Group ROW_AXES = GROUP_1;
const Group COLUMN_AXES = GROUP_2;
const Group DEPTH_AXES = GROUP_3;

#define Left Value1
#define Right Value2

struct Tile {
    uint batch, row, column;
};

// Tiles are visited in bands of rows, down each column of a band in turn, so that the band's part
// of the left operand stays in the cache while the right operand streams past.
Tile find_tile() {
    uint row_tiles = numbers.x, column_tiles = numbers.y, band_rows = numbers.z;
    uint batch = workgroup_index() / (row_tiles * column_tiles);
    uint index = workgroup_index() - batch * row_tiles * column_tiles;
    uint first_row = index / (band_rows * column_tiles) * band_rows;
    uint rows = min(band_rows, row_tiles - first_row);
    index -= first_row * column_tiles;
    uint column = index / rows;
    return Tile(batch, first_row + index - column * rows, column);
}

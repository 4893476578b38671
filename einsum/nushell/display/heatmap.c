// A matrix as a picture: the device takes the mean of each block, and the host colours those.
#include "commands/transfer.h"
#include "display/display.h"

#include <inttypes.h>
#include <math.h>

enum {
    PICTURE_LINES = 32,
    MAX_ZOOM = 4, // a small matrix has cells of up to this many columns, and half as many lines
    SCALE_STEPS = 20,
    ROWS = 0,
    COLUMNS = 1,
};

#define RESET "\x1b[0m"

// From dark to light, so that the order shows without colour vision too.
static const double ramp[][3] = {
    {60, 10, 90}, {55, 85, 140}, {35, 145, 140}, {95, 200, 100}, {250, 230, 40}};
static const double nan_colour[3] = {255, 40, 40};
static const char *const shades[] = {"\u00b7", "\u2591", "\u2592", "\u2593", "\u2588"};
static const char nan_shade[] = "N";

struct picture {
    int64_t extents[2]; // of the matrix
    int64_t block[2];   // the last along each axis may be smaller
    int64_t cells[2];
    double *means;
    double least, greatest; // of the finite means
    bool has_nan, has_infinity;
};

// Along each axis there are whole blocks, and then the rest. `is_rest` says which to pool.
static bool pool_part(struct call *call, vke_tensor *matrix, vke_tensor *one, const bool is_rest[2],
                      struct picture *picture)
{
    int64_t shape[4], strides[4], first[2], offset = 0;
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        int64_t block = picture->block[axis], whole = picture->extents[axis] / block;
        int64_t stride = vke_tensor_strides(matrix)[axis];
        first[axis] = is_rest[axis] ? whole : 0;
        shape[axis] = is_rest[axis] ? 1 : whole;
        shape[2 + axis] = is_rest[axis] ? picture->extents[axis] % block : block;
        strides[axis] = block * stride;
        strides[2 + axis] = stride;
        offset += first[axis] * strides[axis];
    }
    if (shape[2] == 0 || shape[3] == 0)
        return true;
    vke_tensor *blocks = NULL, *means = NULL;
    struct array *array = NULL;
    const char *spec = dtype_is_complex(vke_tensor_dtype(matrix))
                           ? "yxuv,->yx; mean[uv](abs(a)) * b"
                           : "yxuv,->yx; mean[uv](a) * b";
    TRY(keep(call, vke_tensor_view(matrix, 4, shape, strides, offset, &blocks), &blocks));
    TRY(keep(call, vke_einsum(spec, 2, (vke_tensor *[]){blocks, one}, &means), &means));
    TRY(download_array(call, means, &array));
    for (int64_t row = 0, next = 0; row < shape[ROWS]; row++)
        for (int64_t column = 0; column < shape[COLUMNS]; column++)
            picture
                ->means[(first[ROWS] + row) * picture->cells[COLUMNS] + first[COLUMNS] + column] =
                array_number(array, next++).real;
    return true;
}

static void find_range(struct picture *picture)
{
    picture->least = INFINITY;
    picture->greatest = -INFINITY;
    for (int64_t cell = 0; cell < picture->cells[ROWS] * picture->cells[COLUMNS]; cell++) {
        double mean = picture->means[cell];
        picture->has_nan |= isnan(mean) != 0;
        picture->has_infinity |= isinf(mean) != 0;
        if (isfinite(mean)) {
            picture->least = fmin(picture->least, mean);
            picture->greatest = fmax(picture->greatest, mean);
        }
    }
}

// All axes but the last are rows.
static bool pool(struct call *call, vke_tensor *tensor, const int64_t most_cells[2],
                 struct picture *picture)
{
    int rank = vke_tensor_rank(tensor);
    int64_t columns = rank > 0 ? vke_tensor_shape(tensor)[rank - 1] : 1;
    *picture = (struct picture){{vke_tensor_size(tensor) / columns, columns}};
    for (int axis = ROWS; axis <= COLUMNS; axis++) {
        picture->block[axis] = (picture->extents[axis] - 1) / most_cells[axis] + 1;
        picture->cells[axis] = (picture->extents[axis] - 1) / picture->block[axis] + 1;
    }
    // Beside an f32, the mean of integers needs no f64, which a device may lack.
    vke_tensor *matrix = NULL, *one = NULL;
    TRY(keep(call,
             vke_tensor_from_host(vke_tensor_device(tensor), VKE_F32, 0, NULL, &(float){1}, &one),
             &one));
    TRY(keep(call, vke_reshape(tensor, 2, picture->extents, &matrix), &matrix));
    TRY(CALL_NEW(call, picture->means, picture->cells[ROWS] * picture->cells[COLUMNS]));
    for (int part = 0; part < 4; part++)
        TRY(pool_part(call, matrix, one, (bool[]){part / 2, part % 2}, picture));
    find_range(picture);
    return true;
}

// Where a cell lies on the scale, from 0 to 1, or NaN.
static double level_of(const struct picture *picture, int64_t row, int64_t column)
{
    double mean = picture->means[row * picture->cells[COLUMNS] + column];
    if (!isfinite(mean))
        return isnan(mean) ? mean : mean > 0;
    double span = picture->greatest / 2 - picture->least / 2; // the whole might overflow
    return span > 0 ? (mean / 2 - picture->least / 2) / span : 0.5;
}

static void set_colour(FILE *text, bool is_background, double level)
{
    enum { LAST_SEGMENT = sizeof ramp / sizeof *ramp - 2 };
    double place = isnan(level) ? 0 : level * (LAST_SEGMENT + 1);
    int segment = (int)fmin(place, LAST_SEGMENT);
    fprintf(text, "\x1b[%d;2", is_background ? 48 : 38);
    for (int channel = 0; channel < 3; channel++) {
        double low = ramp[segment][channel], high = ramp[segment + 1][channel];
        fprintf(text, ";%.0f",
                isnan(level) ? nan_colour[channel] : low + (place - segment) * (high - low));
    }
    fputs("m", text);
}

static const char *shade_of(double level)
{
    enum { SHADES = sizeof shades / sizeof *shades };
    return isnan(level) ? nan_shade : shades[(int)fmin(level * SHADES, SHADES - 1)];
}

// A character is about twice as high as it is wide, so it holds two square pixels.
static void draw_cells(FILE *text, const struct picture *picture, bool is_coloured)
{
    const int64_t *cells = picture->cells;
    int width = MAX_ZOOM; // of a cell, in pixels
    while (width > 1 &&
           (width * cells[COLUMNS] > LINE_WIDTH || width * cells[ROWS] > 2 * PICTURE_LINES))
        width /= 2;
    int height = width == 1 && (!is_coloured || cells[ROWS] == 1) ? 2 : width;
    for (int64_t y = 0; y < cells[ROWS] * height; y += 2) {
        for (int64_t x = 0; x < cells[COLUMNS] * width; x++) {
            double upper = level_of(picture, y / height, x / width);
            if (is_coloured)
                set_colour(text, false, upper);
            if (is_coloured && y + 1 < cells[ROWS] * height)
                set_colour(text, true, level_of(picture, (y + 1) / height, x / width));
            fputs(is_coloured ? "\u2580" : shade_of(upper), text);
        }
        fputs(is_coloured ? RESET "\n" : "\n", text);
    }
}

static void draw_swatch(FILE *text, double level, bool is_coloured)
{
    if (is_coloured)
        set_colour(text, false, level);
    fputs(is_coloured ? "\u2588" RESET : shade_of(level), text);
}

static void draw_scale(FILE *text, const struct picture *picture, bool is_coloured)
{
    bool has_range = picture->least <= picture->greatest;
    if (has_range)
        fprintf(text, "%g ", picture->least);
    for (int step = 0; step < SCALE_STEPS; step++)
        draw_swatch(text, step / (SCALE_STEPS - 1.0), is_coloured);
    if (has_range)
        fprintf(text, " %g", picture->greatest);
    if (picture->has_infinity)
        fputs("  infinities at the ends", text);
    if (picture->has_nan) {
        fputs("  ", text);
        draw_swatch(text, NAN, is_coloured);
        fputs(" = NaN", text);
    }
    if (picture->block[ROWS] > 1 || picture->block[COLUMNS] > 1)
        fprintf(text, "\nEach cell is the mean of %" PRId64 " x %" PRId64 " elements.",
                picture->block[ROWS], picture->block[COLUMNS]);
}

bool print_heatmap(struct call *call, vke_tensor *tensor, bool is_coloured, FILE *text)
{
    struct picture picture;
    TRY(pool(call, tensor, (int64_t[]){is_coloured ? 2 * PICTURE_LINES : PICTURE_LINES, LINE_WIDTH},
             &picture));
    draw_cells(text, &picture, is_coloured);
    draw_scale(text, &picture, is_coloured);
    return true;
}

// Nested brackets as NumPy prints them, with as much left out as it takes to fit a screen.
#include "commands/transfer.h"
#include "display/display.h"
#include "display/notation.h"

enum {
    MAX_WHOLE_ELEMENTS = 1000,
    EDGE_ITEMS = 3,
    MAX_BLANK_LINES = 2,
};

// How many positions of each axis are shown: all, as many at the start as at the end, or the first.
struct excerpt {
    struct shape shape;
    int64_t shown[VKE_MAX_RANK];
};

struct printer {
    const struct excerpt *excerpt;
    const struct notations *notations; // null to lay out numbers of one figure
    FILE *text;                        // null to count the lines
    int64_t next;                      // among the shown elements
    int lines, column;
};

static void put(struct printer *printer, const char *text)
{
    printer->column += (int)strlen(text);
    if (printer->text)
        fputs(text, printer->text);
}

static void break_line(struct printer *printer, int breaks, int indent)
{
    printer->lines += breaks;
    printer->column = indent;
    if (printer->text)
        fprintf(printer->text, "%.*s%*s", breaks, "\n\n\n", indent, "");
}

// A row wraps, with room to spare for the brackets that may follow.
static void put_in_row(struct printer *printer, const char *word, bool is_first)
{
    int rank = printer->excerpt->shape.rank;
    if (!is_first && printer->column + 1 + (int)strlen(word) + rank > LINE_WIDTH)
        break_line(printer, 1, rank);
    else if (!is_first)
        put(printer, " ");
    put(printer, word);
}

static void put_element(struct printer *printer, bool is_first)
{
    char word[NUMBER_BYTES] = "0";
    if (printer->notations)
        write_element(printer->notations, printer->next++, word);
    put_in_row(printer, word, is_first);
}

static void put_axis(struct printer *printer, int axis)
{
    const struct excerpt *excerpt = printer->excerpt;
    int inner_axes = excerpt->shape.rank - 1 - axis;
    int breaks = inner_axes > MAX_BLANK_LINES ? MAX_BLANK_LINES + 1 : inner_axes;
    int64_t shown = excerpt->shown[axis];
    bool is_cut = shown < excerpt->shape.extents[axis];
    put(printer, "[");
    for (int64_t position = 0; position < shown && printer->lines <= MAX_LINES; position++) {
        bool follows_gap = is_cut && position > 0 && position == shown / 2;
        if (inner_axes == 0) {
            if (follows_gap)
                put_in_row(printer, "...", false);
            put_element(printer, position == 0);
            continue;
        }
        if (follows_gap) {
            break_line(printer, breaks, axis + 1);
            put(printer, "...");
        }
        if (position > 0)
            break_line(printer, breaks, axis + 1);
        put_axis(printer, axis + 1);
    }
    put(printer, is_cut && shown == 1 ? " ...]" : "]");
}

// Returns how many lines it takes, or some number above MAX_LINES.
static int lay_out(const struct excerpt *excerpt, const struct notations *notations, FILE *text)
{
    struct printer printer = {excerpt, notations, text, .lines = 1};
    if (excerpt->shape.rank == 0)
        put_element(&printer, true);
    else
        put_axis(&printer, 0);
    return printer.lines;
}

// Leaves out more. First goes the middle of every long axis. Then, from the outermost on, axes keep
// less of each end, and at last only their first position.
static void shorten(struct excerpt *excerpt)
{
    int rank = excerpt->shape.rank;
    int64_t *shown = excerpt->shown;
    bool is_shorter = false;
    for (int axis = 0; axis < rank; axis++) {
        if (shown[axis] > 2 * EDGE_ITEMS) {
            shown[axis] = 2 * EDGE_ITEMS;
            is_shorter = true;
        }
    }
    for (int axis = 0; !is_shorter && axis < rank - 2; axis++)
        if ((is_shorter = shown[axis] > 2))
            shown[axis] = (shown[axis] - 1) / 2 * 2;
    for (int axis = 0; !is_shorter && axis < rank; axis++)
        if ((is_shorter = shown[axis] > 1))
            shown[axis] = 1;
}

// An axis whose middle is left out becomes two: which end, and the position in it.
static bool download_excerpt(struct call *call, vke_tensor *tensor, const struct excerpt *excerpt,
                             struct notations *notations)
{
    struct shape shape = {0};
    int64_t strides[VKE_MAX_RANK];
    for (int axis = 0; axis < excerpt->shape.rank; axis++) {
        int64_t shown = excerpt->shown[axis], extent = excerpt->shape.extents[axis];
        int64_t stride = vke_tensor_strides(tensor)[axis];
        if (shown > 1 && shown < extent) {
            shown /= 2;
            strides[shape.rank] = (extent - shown) * stride;
            shape.extents[shape.rank++] = 2;
        }
        if (shown > 1) {
            strides[shape.rank] = stride;
            shape.extents[shape.rank++] = shown;
        }
    }
    vke_tensor *view = NULL;
    struct array *array = NULL;
    TRY(keep(call, vke_tensor_view(tensor, shape.rank, shape.extents, strides, 0, &view), &view));
    TRY(download_array(call, view, &array));
    *notations = choose_notations(array, vke_tensor_size(view), vke_tensor_dtype(tensor));
    return true;
}

bool print_numbers(struct call *call, vke_tensor *tensor, FILE *text)
{
    struct excerpt excerpt = {shape_of(tensor)};
    struct notations notations;
    memcpy(excerpt.shown, excerpt.shape.extents, sizeof excerpt.shown);
    if (vke_tensor_size(tensor) > MAX_WHOLE_ELEMENTS)
        shorten(&excerpt);
    // How often rows wrap depends on the numbers. One element alone always fits.
    for (;; shorten(&excerpt)) {
        if (lay_out(&excerpt, NULL, NULL) > MAX_LINES)
            continue;
        TRY(download_excerpt(call, tensor, &excerpt, &notations));
        if (lay_out(&excerpt, &notations, NULL) <= MAX_LINES)
            break;
    }
    lay_out(&excerpt, &notations, text);
    return true;
}

#include "einsum/spec/binder.h"

#include <stdio.h>

struct quoted describe_label(const struct binder *binder, int label)
{
    struct quoted quoted;
    if (label >= binder->names.count)
        (void)snprintf(quoted.text, sizeof quoted.text, "axis %d of the ellipsis",
                       label - binder->names.count);
    else if (binder->spec->has_integer_labels)
        (void)snprintf(quoted.text, sizeof quoted.text, "label %d", binder->names.labels[label]);
    else
        (void)snprintf(quoted.text, sizeof quoted.text, "label %.32s",
                       quote_character(binder->names.labels[label]).text);
    return quoted;
}

int term_named_rank(const struct term *term, bool *has_ellipsis)
{
    int rank = 0;
    for (int index = 0; index < term->count; index += 1 + term->subscripts[index].group_size) {
        rank += term->subscripts[index].name != NAME_ELLIPSIS;
        if (has_ellipsis && term->subscripts[index].name == NAME_ELLIPSIS)
            *has_ellipsis = true;
    }
    return rank;
}

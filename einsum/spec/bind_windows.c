// Settles the labels that only brackets have. Each bracket offers its one such label a size, and
// the least offer counts.
#include "einsum/spec/binder.h"
#include "runtime/numbers.h"

// Sets `*open` to the one label of the bracket that has no size, or to -1.
static vke_status find_open_label(const struct binder *binder, const struct bracket *bracket,
                                  int *open, int64_t *factor)
{
    *open = -1;
    for (int index = 0; index < bracket->factor_count; index++) {
        int label = labels_find(binder->names, bracket->factors[index].label);
        if (binder->extents[label] >= 0)
            continue;
        if (*open >= 0)
            return fail_at(VKE_ERROR_SPEC, bracket->span,
                           "the shapes settle neither %s nor %s, so one of them needs a size, in "
                           "the form '; u=3'",
                           describe_label(binder, *open).text, describe_label(binder, label).text);
        *open = label;
        *factor = bracket->factors[index].stride;
    }
    return VKE_OK;
}

// A read that is out of range whatever the size is left for the check of the bracket to name.
static vke_status offer_size(const struct binder *binder, const struct bracket *bracket,
                             int64_t extent, int64_t *offers)
{
    int label = -1;
    int64_t factor = 0, low = 0, high = 0;
    TRY(find_open_label(binder, bracket, &label, &factor));
    if (label < 0 || factor == 0 || (bracket->border == BORDER_NONE && bracket->index_count > 0))
        return VKE_OK;
    TRY(bracket_range(binder, bracket, label, &low, &high));
    int64_t room = bracket->border != BORDER_NONE ? extent : factor > 0 ? extent - high : low + 1;
    int64_t size = divide_up(larger(room, factor < 0 && extent > 0), magnitude(factor));
    offers[label] = offers[label] < 0 ? size : smaller(offers[label], size);
    return VKE_OK;
}

vke_status bind_windows(struct binder *binder)
{
    const struct spec *spec = binder->spec;
    int64_t *offers = NULL;
    TRY(ARENA_COPY(binder->arena, offers, binder->extents, binder->label_count));
    for (int operand = 0, label = binder->names.count + binder->ellipsis_rank;
         operand < spec->input_count; operand++) {
        const struct term *term = &spec->inputs[operand];
        const struct layout *layout = &binder->request.operands[operand];
        for (int number = 0; number < term->bracket_count; number++, label++) {
            offers[label] = layout->shape[term_bracket_axis(term, layout->rank, number)];
            TRY(offer_size(binder, &term->brackets[number], offers[label], offers));
        }
    }
    binder->extents = offers;
    return VKE_OK;
}

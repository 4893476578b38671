// The terms of the formula language, for help and completion. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_GLOSSARY_H
#define VKEINSUM_GLOSSARY_H

#ifdef __cplusplus
extern "C" {
#endif

// Later releases may add values.
typedef enum vke_term_kind {
    VKE_TERM_OPERATOR = 0,
    VKE_TERM_FUNCTION = 1,  // of elements
    VKE_TERM_REDUCTION = 2, // folds labels away
    VKE_TERM_ALONG = 3,     // works along a label and leaves an axis, as softmax does
    VKE_TERM_SOURCE = 4,    // makes numbers without an operand, as index does
} vke_term_kind;

// Only the library allocates this struct, and may add fields at its end.
typedef struct vke_term {
    const char *name;
    vke_term_kind kind;
    const char *description; // a few words
    // A whole spec that uses it, on this many real operands of this rank, with axes of length 2.
    const char *example;
    int example_operands, example_rank;
} vke_term;

VKE_API int vke_term_count(void);
// Always valid. NULL if the index is out of range.
VKE_API const vke_term *vke_term_get(int index);

#ifdef __cplusplus
}
#endif

#endif

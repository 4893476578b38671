// Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_NPY_H
#define VKEINSUM_NPY_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif

// Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_OPERATIONS_H
#define VKEINSUM_OPERATIONS_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif

// Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_PLAN_H
#define VKEINSUM_PLAN_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif

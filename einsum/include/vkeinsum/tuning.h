// Tuning: timing the kernels on the device itself. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_TUNING_H
#define VKEINSUM_TUNING_H

#endif

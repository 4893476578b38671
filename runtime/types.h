// The plain types that every layer of vkeinsum shares. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_TYPES_H
#define VKEINSUM_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define VKE_API __attribute__((visibility("default")))
#else
#define VKE_API
#endif

// The most axes that a tensor can have.
#define VKE_MAX_RANK 64

// What a call came to. After any value but VKE_OK, vke_last_error() gives the cause.
// Later releases may add values.
typedef enum vke_status {
    VKE_OK = 0,
    VKE_ERROR_ARGUMENT = 1,    // a null pointer, a value out of range, tensors of different devices
    VKE_ERROR_SPEC = 2,        // the spec is malformed; see vke_last_error_span()
    VKE_ERROR_SHAPE = 3,       // the shapes do not fit the spec or one another
    VKE_ERROR_DTYPE = 4,       // the operation does not take a dtype, or it is none
    VKE_ERROR_LIMIT = 5,       // beyond a documented limit, which the message names
    VKE_ERROR_UNSUPPORTED = 6, // the device lacks a feature or dtype
    VKE_ERROR_NO_DEVICE = 7,   // no Vulkan driver, or no device that the selector names
    VKE_ERROR_MEMORY = 8,      // out of host or device memory; existing tensors are intact
    VKE_ERROR_DEVICE = 9,      // the driver failed, or the device was lost
    VKE_ERROR_FILE = 10,       // a file cannot be read, written or understood
    VKE_ERROR_CANCELLED = 11,  // a progress callback asked to stop
    VKE_ERROR_INTERNAL = 12,   // a defect in vkeinsum
    VKE_ERROR_INDEX = 13,      // the value of an operand, read with `@`, is beyond its axis
} vke_status;

// Element types. Complex numbers are stored as a real part followed by an imaginary part.
typedef enum vke_dtype {
    VKE_F16 = 0,
    VKE_BF16 = 1,
    VKE_F32 = 2,
    VKE_F64 = 3,
    VKE_I32 = 4,
    VKE_I64 = 5,
    VKE_C64 = 6,
    VKE_C128 = 7,
    // These two are for storage. Arithmetic on them alone is in i64.
    VKE_U8 = 8,
    VKE_I8 = 9,
} vke_dtype;

// In order of preference when no device is named.
typedef enum vke_device_kind {
    VKE_DEVICE_DISCRETE = 0,
    VKE_DEVICE_INTEGRATED = 1,
    VKE_DEVICE_VIRTUAL = 2,
    VKE_DEVICE_CPU = 3,
} vke_device_kind;

// Describes a device. Only the library allocates this struct, and may add fields at its end.
typedef struct vke_device_info {
    char selector[16]; // what vke_device_open() takes for it, such as "d0"
    char name[256];
    char driver[512]; // name and version
    vke_device_kind kind;
    uint64_t memory_bytes; // the heap that holds tensors
    uint32_t dtypes;       // bit `1u << dtype` is set for each dtype that it computes with
} vke_device_info;

// What a log message is about. These are bits, to be combined. Later releases may add more.
typedef enum vke_log_topic {
    VKE_LOG_PLANS = 1,   // each new plan: its steps, kernels and costs
    VKE_LOG_TIMINGS = 2, // each step's time on the device; calls then wait for their work
    VKE_LOG_GLSL = 4,    // the generated source of each new plan's shaders
} vke_log_topic;

// `message` is text for people, of one or more lines, and is valid only during the call.
typedef void (*vke_log_function)(void *context, vke_log_topic topic, const char *message);

// Counts since a device was opened. Set `struct_size` to sizeof(vke_device_statistics).
typedef struct vke_device_statistics {
    size_t struct_size;
    uint64_t used_bytes;       // held by tensors and running operations
    uint64_t peak_bytes;       // the most that `used_bytes` has been
    uint64_t reserved_bytes;   // obtained from the driver: `used_bytes` and the pool
    uint64_t allocations;      // times that tensor memory was obtained from the driver
    uint64_t shaders_compiled; // from GLSL, which a hit in the disk cache avoids
    uint64_t pipelines_created;
    uint64_t dispatches;
    uint64_t submits;
    uint64_t waits; // times that the host blocked on the device
} vke_device_statistics;

#endif

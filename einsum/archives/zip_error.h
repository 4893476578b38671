// libzip's failures, as ours.
#pragma once

#include "runtime/status.h"

#include <zip.h>

static inline vke_status fail_in_zip(zip_error_t *error)
{
    return zip_error_code_zip(error) == ZIP_ER_MEMORY
               ? fail_host_memory()
               : fail(VKE_ERROR_FILE, "libzip reports: %s", zip_error_strerror(error));
}

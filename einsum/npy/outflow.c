#include "einsum/npy/outflow.h"

#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <stdlib.h>

#define CHUNK_BYTES MIB

vke_status outflow_next(struct outflow *outflow)
{
    int64_t bytes = smaller(CHUNK_BYTES, tensor_bytes(outflow->tensor) - outflow->done);
    outflow->chunk_bytes = bytes;
    if (bytes == 0)
        return VKE_OK;
    if (!outflow->row_major)
        TRY(tensor_as_row_major(outflow->tensor, &outflow->row_major));
    if (!outflow->chunk && !(outflow->chunk = malloc((size_t)bytes)))
        return fail_host_memory();
    TRY(tensor_read(outflow->row_major, outflow->done, outflow->chunk, bytes));
    outflow->done += bytes;
    return meter_advance(outflow->meter, vke_tensor_device(outflow->tensor), bytes);
}

void outflow_end(struct outflow *outflow)
{
    free(outflow->chunk);
    vke_tensor_release(outflow->row_major);
    *outflow = (struct outflow){outflow->tensor, outflow->meter};
}

vke_status draft_append_tensor(struct draft *draft, const vke_tensor *tensor, struct meter *meter)
{
    struct outflow outflow = {tensor, meter};
    vke_status status = VKE_OK;
    do {
        if ((status = outflow_next(&outflow)) == VKE_OK)
            status = draft_append(draft, outflow.chunk, outflow.chunk_bytes);
    } while (status == VKE_OK && outflow.chunk_bytes > 0);
    outflow_end(&outflow);
    return status;
}

#include "tests/support/allocator.h"

#include <stdlib.h>

static void *resize(void *context, void *block, size_t old_size, size_t new_size)
{
    Ledger *ledger = context;
    if (new_size == 0) {
        ledger->live_bytes -= old_size;
        free(block);
        return NULL;
    }
    if (++ledger->calls == ledger->fail_at)
        return NULL;
    ledger->live_bytes += new_size - old_size;
    if (ledger->live_bytes > ledger->peak_bytes)
        ledger->peak_bytes = ledger->live_bytes;
    return realloc(block, new_size);
}

solder_allocator ledger_allocator(Ledger *ledger)
{
    return (solder_allocator){
        .size = sizeof(solder_allocator), .resize = resize, .context = ledger};
}

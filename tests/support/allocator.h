/* An allocator that counts, and can be told to fail. */
#ifndef TESTS_SUPPORT_ALLOCATOR_H
#define TESTS_SUPPORT_ALLOCATOR_H

#include <solder/base.h>

typedef struct {
    size_t calls;   /* those that asked for memory */
    size_t fail_at; /* the call that fails, counted from 1; 0 for none */
    size_t live_bytes;
    size_t peak_bytes;
} Ledger;

solder_allocator ledger_allocator(Ledger *ledger);

#endif

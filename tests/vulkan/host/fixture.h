/* A host of <solder/vulkan.h> on lavapipe, with the shaders that `solder gen` wrote for
 * fork.solder.
 */
#ifndef TESTS_VULKAN_HOST_FIXTURE_H
#define TESTS_VULKAN_HOST_FIXTURE_H

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <solder/vulkan.h>

enum { TABLE, IDS, PICKED, NEGATED, SQUARED, SUM, NORMED };
enum { WIDTH = 64, ROWS = 4, LEAF_BYTES = 4096 };

typedef struct {
    solder_vulkan_device *device;
    solder_vulkan_library library;
    solder_provider provider;
    solder_plan *plan;
    char *leaves; /* they start at addresses that no binding may */
    solder_vulkan_program *program;
    solder_error error;
} Fixture;

void use_lavapipe(void);

/* Opens the device, unless `f->device` is one, and plans. `f->leaves` may be given too. */
void open_fixture(Fixture *f, uint32_t without);

/* With a NULL provider, every match fires. */
solder_plan *plan_of(Fixture *f, const char *json, const solder_provider *provider);

solder_status prepare(Fixture *f);
void close_fixture(Fixture *f);

void pick(Fixture *f, int32_t row);

/* Submits and waits. */
solder_status run(Fixture *f);

/* The result must be that of this row of the table. */
void expect_row(Fixture *f, int32_t row);

#define assert_ok(f, call) ck_assert_msg((call) == SOLDER_OK, "%s", (f)->error.message)

#endif

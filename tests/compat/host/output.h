#ifndef TESTS_COMPAT_HOST_OUTPUT_H
#define TESTS_COMPAT_HOST_OUTPUT_H

/* How the output of main.c starts. */
#define HOST_OUTPUT                                                 \
    "scaled_sum covers 2 nodes\na starts with 1\nresult 50 70 90\n" \
    "{\"format\":\"solder-plan\""

#endif

/* Lets a test choose the vector width. Include it before <solder/width.h>. */
#ifndef TESTS_GEN_KERNEL_LANES_H
#define TESTS_GEN_KERNEL_LANES_H

extern int lanes_limit;
#define SOLDER_LANES_LIMIT lanes_limit

#endif

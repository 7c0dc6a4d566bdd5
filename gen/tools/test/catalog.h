/* The variations that are worth a try. Each list builds on `base`, and most of what is in it makes
 * no graph, or none that the rule takes. */
#ifndef GEN_TOOLS_TEST_CATALOG_H
#define GEN_TOOLS_TEST_CATALOG_H

#include "gen/tools/test/subject.h"

/* Awkward sizes: 1, odd, and just past a multiple of any vector. */
VariationList vary_sizes(const Subject *subject, const Variation *base);

/* Inputs with more axes, the most first. */
VariationList vary_ranks(const Subject *subject, const Variation *base);

/* Each leaf in each type of the table. */
VariationList vary_types(const Subject *subject, const Variation *base);

/* Each leaf in each layout, and repeated along each axis, whole or as tiles. */
VariationList vary_layouts(const Subject *subject, const Variation *base);

/* Each step as each other op of a set, left out, without an optional operand, or followed by a step
 * that the rule allows. */
VariationList vary_steps(const Subject *subject, const Variation *base);

/* Each attribute at other values. The last of each variation's `settings` is the new one. */
VariationList vary_attributes(const Subject *subject, const Variation *base);

VariationList vary_data(const Subject *subject, const Variation *base);

#endif

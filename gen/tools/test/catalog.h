/* The variations that are worth a try. Each list builds on `base`, and most of what is in it makes
 * no graph, or none that the rule takes. */
#ifndef GEN_TOOLS_TEST_CATALOG_H
#define GEN_TOOLS_TEST_CATALOG_H

#include "gen/tools/test/subject.h"

/* ---- catalog_sizes.c ---- */

/* As vary_size(), or with `quietly` as adjust_size(). If the steps then do not fit, the sizes that
 * they state change too, or a size that is a multiple of this one, as a cache's row is of a head.
 */
Variation resize(const Subject *subject, const Variation *base, int64_t from, int64_t to,
                 bool quietly);

/* Awkward sizes: 1, odd, and just past a multiple of any vector; or the nearest that the rule
 * takes. */
VariationList vary_sizes(const Subject *subject, const Variation *base);

/* The sizes that kernels have paths of their own for: small counts, and the widths of real models.
 */
VariationList vary_to_common(const Subject *subject, const Variation *base);

/* The least and the greatest of each size for which the kernel is still the same. */
VariationList vary_to_limits(const Subject *subject, const Variation *base);

/* As odd as the rule allows, so that the last vector of each leaf is not whole. */
Variation with_odd_sizes(const Subject *subject, const Variation *base);

/* With each small prime size four times as large, so that a leaf can be a tile of it. */
Variation with_composite_sizes(const Subject *subject, const Variation *base);

/* Enough work for any kernel to split. With `each_alone`, one size at a time comes first. The last
 * has all sizes large. */
VariationList vary_to_large(const Subject *subject, const Variation *base, bool each_alone);

/* As many sizes as the rule allows are odd and past a tile of a product, and no larger. */
Variation with_ragged_sizes(const Subject *subject, const Variation *base);

/* Each size past 65,535, with the last indices. */
VariationList vary_to_long(const Subject *subject, const Variation *base);

/* ---- catalog_leaves.c. Those with a `first` leave alone the leaves before that one. ---- */

/* Inputs with more axes, the most first. */
VariationList vary_ranks(const Subject *subject, const Variation *base);

/* Each leaf in each type of the table. */
VariationList vary_types(const Subject *subject, const Variation *base, size_t first);

/* Each leaf in each layout, and along each axis repeated, whole, as tiles, or longer. */
VariationList vary_layouts(const Subject *subject, const Variation *base, size_t first);

/* Axes that two leaves can only get together, as a table of get_rows and its indices. */
VariationList vary_paired_axes(const Subject *subject, const Variation *base);

/* Each result on each input that it `reuses` or `overlaps`. `plan` is that of `base`. */
VariationList vary_addresses(const Subject *subject, const Variation *base,
                             const solder_plan *plan);

Variation with_last_indices(Arena *arena, const Variation *base);

VariationList vary_data(const Subject *subject, const Variation *base);

/* ---- catalog_steps.c ---- */

/* Each step as each other op of a set, left out, with and without each optional operand, or
 * followed by steps that the rule allows; and each cast to each type. */
VariationList vary_steps(const Subject *subject, const Variation *base);

/* Each result whose size the op table leaves to the test, at other sizes. */
VariationList vary_stated_sizes(const Subject *subject, const Variation *base);

/* Each slice at other places, and of other lengths. */
VariationList vary_slices(const Subject *subject, const Variation *base);

/* Each attribute at other values. A value of an enum may also need a longer leaf of integers, as a
 * rope with four positions does. Then the variation ends with an EDIT_LENGTH. */
VariationList vary_attributes(const Subject *subject, const Variation *base);

#endif

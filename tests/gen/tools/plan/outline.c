#include "gen/tools/plan/pictures/outline.h"

#include "tests/gen/tools/plan/fixture.h"
#include "tests/support/random.h"

/* Each letter is a group. */
static Outline outline_of_letters(const char *letters)
{
    uint64_t *hashes = arena_alloc(test_arena(), strlen(letters), sizeof *hashes);
    for (size_t i = 0; letters[i]; i++)
        hashes[i] = (unsigned char)letters[i];
    return outline_fold(test_arena(), hashes, strlen(letters));
}

static const char *spelled(const char *letters, const PassageList *passages, bool unfolded)
{
    const char *text = "";
    for (size_t i = 0; i < passages->count; i++) {
        const Passage *passage = &passages->at[i];
        const char *body = spelled(letters, &passage->body, unfolded);
        if (passage->times == 1)
            text = TEXT("%s%c", text, letters[passage->first]);
        else if (unfolded)
            text = TEXT("%s%s", text, repeated(body, passage->times));
        else
            text = TEXT("%s%zu(%s)", text, passage->times, body);
    }
    return text;
}

static const char *folded(const char *letters)
{
    const Outline outline = outline_of_letters(letters);
    return spelled(letters, &outline.passages, false);
}

TEST(layers_fold_between_what_comes_first_and_last)
{
    ck_assert_str_eq(folded(TEXT("x%sabyz", repeated("abbc", 12))), "x12(abbc)abyz");
    ck_assert_str_eq(folded(repeated("a", 5000)), "5000(a)");
    ck_assert_str_eq(folded(""), "");
}
END_TEST

TEST(a_short_repeat_is_left_as_it_is)
{
    ck_assert_str_eq(folded("abababab"), "abababab");
    ck_assert_str_eq(folded("ababababab"), "5(ab)");
}
END_TEST

TEST(a_repeat_within_a_repeat_folds_too)
{
    ck_assert_str_eq(folded(repeated("abcdabcdabcdxy", 6)), "6(3(abcd)xy)");
}
END_TEST

TEST_EACH(folding_loses_nothing, 20)
{
    Random random = {(uint64_t)_i};
    const char *letters = "";
    for (int i = 0; i < 8; i++) {
        const char *before = below(&random, 3) == 0 ? letters : "";
        const char *turn = TEXT("%s%c", before, (char)('a' + below(&random, 3)));
        letters = TEXT("%s%s", letters, repeated(turn, 1 + unsigned_below(&random, 4)));
    }
    const Outline outline = outline_of_letters(letters);
    ck_assert_str_eq(spelled(letters, &outline.passages, true), letters);
    for (size_t i = 0; letters[i]; i++) {
        const size_t shown = outline.shown_as[i];
        ck_assert(letters[shown] == letters[i] && outline.shown_as[shown] == shown);
    }
}
END_TEST

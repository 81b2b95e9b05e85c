/* Many more sequences than tests/e2e/git_config.c has time for. */
#include "tests/support/git_sequence.h"
#include "tests/support/world.h"

TEST(many_sequences_of_git_commands_do_the_same_inside)
{
    for (unsigned seed = 100; seed < 160; seed++)
        compare_git_sequence(seed, 40);
}

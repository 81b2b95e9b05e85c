#include <stdio.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/soak/soak.h"

enum {
    BYTES_BETWEEN_LOOKS = 32 << 20,
    MAX_GROWTH_KIB = 3 << 10 /* a full-screen program's drawing is kept, up to 1 MiB */
};

/* A string that never ends, and then 1 GiB on the alternate screen and 9 on the main one. */
#define OUTPUT                                                                                     \
    "stty -opost; line=$(printf \"\\033[32m%0200d\\033[0m \\303\\274\\033]8;;a\\a\\033[K\" 0);"    \
    "yes \"$line\" | head -c 32M; printf \"\\033]0;\"; head -c 1G /dev/zero | tr \"\\0\" a;"       \
    "printf \"\\a\\033[?1049h\"; yes \"$line\" | head -c 1G; printf \"\\a\\033[?1049l\";"          \
    "yes \"$line\" | head -c 9G; read end"

TEST(ten_gibibytes_pass_the_relay_in_flat_memory)
{
    autoclose int master = -1;
    autoclose int slave = -1;
    const pid_t supervisor = fork_on_pty(&master, &slave, (struct winsize){50, 120, 0, 0});
    if (supervisor == 0)
        become_script("exec scopeshelf run . -- sh -c '" OUTPUT "'");
    adopt(supervisor);
    close_descriptor(&slave);

    static char bytes[65536];
    long least = LONG_MAX;
    long max = 0;
    uint64_t total = 0;
    for (uint64_t next_look = BYTES_BETWEEN_LOOKS / 2; total < UINT64_C(10) << 30;) {
        const ssize_t got = read(master, bytes, sizeof bytes);
        assert_true(got > 0);
        if ((total += got) < next_look)
            continue;
        const long memory = process_anonymous_memory(supervisor);
        least = MIN(least, memory);
        max = MAX(max, memory);
        next_look += BYTES_BETWEEN_LOOKS;
    }
    printf("The supervisor's own memory stayed between %ld and %ld KiB.\n", least, max);
    assert_in_range(max - least, 0, MAX_GROWTH_KIB);

    assert_int_equal(write(master, "\n", 1), 1);
    while (read(master, bytes, sizeof bytes) > 0)
        continue;
    int status;
    assert_true(waitpid(supervisor, &status, 0) == supervisor && status == 0);
}

#include "base/buffer.h"
#include "base/list.h"
#include "tests/support/test.h"
#include "wrapper/limits/hog.h"
#include "wrapper/limits/process_limit.h"

enum {
    COMMAND = 2,
    CAP = 100
};

/*
 * Each process is PID:PARENT:NAME:USE, and a higher pid is younger. A + before the name marks a
 * fork, and a * after the use one that has reaped a child.
 */
static Members members_of(const char *text)
{
    autolist words = list_split(text, " ");
    Members members = {0};
    EACH(word, &words) {
        autolist parts = list_split(*word, ":");
        const pid_t pid = (pid_t)strtol(parts.items[0], NULL, 10);
        const uint64_t use = strtoull(parts.items[3], NULL, 10);
        Member member = {.pid = pid,
                         .parent = (pid_t)strtol(parts.items[1], NULL, 10),
                         .group = pid,
                         .use = {use, use},
                         .started = (uint64_t)pid,
                         .reaped = strchr(parts.items[3], '*') != NULL,
                         .is_fork = *parts.items[2] == '+'};
        snprintf(member.name, sizeof member.name, "%s", parts.items[2] + member.is_fork);
        PUSH(&members, member);
    }
    members_sort(&members);
    return members;
}

static char *chosen_in(const Members *members)
{
    autolist pids = {0};
    EACH(member, members)
        if (member->chosen)
            list_take(&pids, xasprintf("%d", member->pid));
    return list_join(&pids, " ");
}

/* The chosen pids, and a ! if the shell is to be interrupted. */
static char *choose(Resource resource, bool is_shell, const char *now, const char *before)
{
    automembers members = members_of(now);
    automembers earlier = members_of(before);
    const Hog hog = hog_choose(&members, &(Breach){resource, CAP, COMMAND, is_shell, &earlier});
    autofree char *chosen = chosen_in(&members);
    assert_true(hog.example ? hog.example->chosen : *chosen == '\0');
    return xasprintf("%s%s", chosen, hog.shell_loops ? "!" : "");
}

TEST(the_memory_hog_is_chosen_and_not_what_started_it)
{
    const char *const cases[][2] = {
        {"2:1:bash:5 3:2:hog:120", "3"},
        {"2:1:bash:5 3:2:agent:40 4:3:sh:1 5:4:hog:70 6:3:server:10", "5"},
        {"2:1:bash:5 3:2:agent:90 4:3:tool:20", "3 4"},
        {"2:1:bash:5 3:2:python:30 4:2:python:80", "4"},
        {"2:1:bash:5 3:2:agent:40 4:1:hog:70 5:1:tmux:3", "4"},
        {"2:1:bash:5 3:2:agent:40 4:3:make:1 5:4:cc:25 6:4:cc:25 7:4:cc:25", "5 6 7"},
        {"2:1:bash:5 3:2:agent:40 4:3:hog:1 5:4:+hog:25 6:4:+hog:25 7:4:+hog:25", "4 5 6 7"},
        {"2:1:bash:5 3:2:agent:40 4:1:+hog:25 5:1:+hog:25 6:1:+hog:25 7:1:tmux:3", "4 5 6"},
        {"2:1:bash:5 3:2:agent:20 4:1:a:9 5:1:b:9 6:1:c:9 7:1:d:9 8:1:e:9 9:1:f:9 10:1:g:9 "
         "11:1:h:9 12:1:i:9",
         "4 5 6 7 8 9 10 11 12"},
        {"3:1:left:120", "3"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_made(choose(RESOURCE_MEMORY, true, cases[i][0], ""), cases[i][1]);
}

TEST(the_shell_is_chosen_only_if_it_is_the_hog_itself)
{
    assert_made(choose(RESOURCE_MEMORY, true, "2:1:bash:45 3:2:small:20", ""), "3");
    assert_made(choose(RESOURCE_MEMORY, true, "2:1:bash:110 3:2:small:20", ""), "2 3");
    assert_made(choose(RESOURCE_MEMORY, false, "2:1:python:45 3:2:small:20", ""), "2 3");
}

TEST(nothing_is_chosen_when_files_hold_the_memory)
{
    assert_made(choose(RESOURCE_MEMORY, true, "2:1:bash:20 3:2:rm:1", ""), "");
    assert_made(choose(RESOURCE_MEMORY, true, "", ""), "");
}

TEST(a_fork_loop_is_chosen_with_its_source)
{
    const char *const cases[][2] = {
        {"2:1:bash:1 3:2:agent:30 4:3:sh:1 5:4:sleep:25 6:4:sleep:25 7:4:sleep:25", "4 5 6 7"},
        {"2:1:bash:1 3:2:agent:9 4:3:sh:1 5:4:+sh:1 6:5:+sh:45 7:5:+sh:45", "4 5 6 7"},
        {"2:1:bash:1 3:2:agent:9 4:3:a:1 5:4:+a:1 6:5:+a:1 7:6:+a:90", "4 5 6 7"},
        {"2:1:bash:1 3:2:agent:30 4:3:sh:1 5:4:threads:80", "5"},
        {"2:1:bash:1 3:2:+bash:1 4:3:sleep:50 5:3:sleep:50", "3 4 5"},
        {"2:1:bash:1 3:2:agent:30 4:2:sleep:40 5:2:sleep:40", "4 5!"},
        {"2:1:bash:1 3:2:a:1 4:2:agent:9 5:2:a:40 6:2:a:40 7:2:+bash:1 8:2:b:1", "3 5 6 7 8!"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_made(choose(RESOURCE_PROCESSES, true, cases[i][0], ""), cases[i][1]);
}

TEST(a_loop_that_goes_on_is_chosen_the_second_time)
{
    const char *const command = "2:1:sh:1 8:2:sleep:50 9:2:sleep:50";
    assert_made(choose(RESOURCE_PROCESSES, false, command, ""), "8 9");
    assert_made(choose(RESOURCE_PROCESSES, false, command, "2:1:sh:1"), "2 8 9");

    const char *const orphans = "2:1:bash:1 3:2:agent:9* 4:3:loop:1* 5:3:idle:1 8:1:x:50 9:1:x:50";
    assert_made(choose(RESOURCE_PROCESSES, true, orphans, ""), "8 9");
    assert_made(
        choose(RESOURCE_PROCESSES, true, orphans, "2:1:bash:1 3:2:agent:9 4:3:loop:1 5:3:idle:1"),
        "4 8 9");
    assert_made(choose(RESOURCE_PROCESSES, true, "2:1:bash:1* 3:2:agent:9 8:1:x:50 9:1:x:50",
                       "2:1:bash:1 3:2:agent:9"),
                "8 9!");
}

TEST(what_the_hog_starts_meanwhile_is_chosen_too)
{
    automembers before = members_of("2:1:bash:1 3:2:hog:1 4:3:hog:1 5:1:hog:1 6:2:other:1");
    before.items[1].chosen = before.items[2].chosen = true;
    automembers now = members_of(
        "2:1:bash:1 4:1:hog:1 5:1:hog:1 6:2:other:1 7:4:x:1 8:1:hog:1 9:8:y:1 10:2:hog:1 11:1:z:1");
    hog_follow(&now, &before, NULL);
    assert_made(chosen_in(&now), "4 7 8 9");
    hog_follow(&now, &before, &before.items[0]);
    assert_made(chosen_in(&now), "4 7 8 9 10");
}

/* Parents are random, so there are cycles, as pids that are reused during a listing can make. */
TEST(any_tree_over_the_cap_has_a_hog_that_is_not_the_shell)
{
    for (int round = 0; round < 2000; round++) {
        autobuffer text = {0};
        const size_t count = 3 + test_random(30);
        buffer_add(&text, "2:1:bash:5 3:1:a:20");
        for (size_t pid = 4; pid <= count; pid++)
            buffer_printf(&text, " %zu:%zu:%s%c:%zu", pid, 1 + test_random(count),
                          test_random(2) ? "+" : "", (int)('a' + test_random(12)), test_random(50));
        autofree char *chosen = choose(round % RESOURCE_COUNT, true, text.data, "2:1:bash:5");
        assert_true(strtol(chosen, NULL, 10) > COMMAND);
    }
}

TEST(the_process_limit_is_generous_and_below_the_callers)
{
    /* cap, inherited, outside, result */
    const uint64_t cases[][4] = {
        {0, UINT64_MAX, 0, 8192}, {0, 4096, 0, 3072},      {0, 2700, 700, 2200},
        {0, 100000, 700, 8892},   {0, 500, 700, 500},      {0, 0, 0, 0},
        {50, 100000, 0, 164},     {50, 100000, 700, 8892}, {20000, 100000, 0, 40064},
        {20000, 4096, 0, 3072},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_int_equal(process_limit(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

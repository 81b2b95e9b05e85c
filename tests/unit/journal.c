/* The record of grants and the log, cut or filled with NUL bytes at every byte. */
#include "base/file.h"
#include "base/path.h"
#include "tests/support/test.h"
#include "wrapper/store/log.h"
#include "wrapper/store/taint_log.h"

enum {
    LINES = 5
};

static char folder[] = "/tmp/scopeshelf-journal.XXXXXX";
static Machine machine = {.state_folder = folder};

/* Cuts at `at` if `zeros` is 0. Gives a bit for each line that it has touched. */
static unsigned damage(const char *path, const char *text, size_t at, size_t zeros)
{
    const size_t length = strlen(text);
    const size_t end = zeros == 0 ? length : MIN(at + zeros, length);
    autofree char *bytes = xstrdup(text);
    memset(bytes + at, 0, end - at);
    autoclose int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_true(file_write_all(fd, bytes, zeros == 0 ? at : length));
    unsigned touched = 0;
    for (size_t i = 0, line = 0; i < end; line += text[i++] == '\n')
        touched |= i >= at && (text[i] != '\n' || zeros == 0) ? 1U << line : 0;
    return touched;
}

static void for_each_damage(const char *name, const char *text,
                            void (*check)(const char *path, unsigned touched))
{
    static const size_t zeros[] = {0, 1, 7, 4096};
    strcpy(folder + strlen(folder) - 6, "XXXXXX"); /* NOLINT: the same length */
    autofree char *path = path_join(mkdtemp(folder), name);
    autofree char *parent = path_parent(path);
    assert_true(folder_create(parent));
    for (size_t i = 0; i < COUNT(zeros); i++)
        for (size_t at = 0; at <= strlen(text); at++)
            check(path, damage(path, text, at, zeros[i]));
    assert_true(file_remove_tree(folder));
}

static void check_taints(const char *path, unsigned touched)
{
    AUTO(error_free) Error error = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    (void)path;
    assert_true(taint_log_read(&machine, &taint_log, &error));
    for (int line = 0; line < LINES; line++) {
        autofree char *planted = xasprintf("/gone/%d/planted", line);
        autofree char *kept = xasprintf("/gone/%d/kept/a", line);
        assert_true(touched & 1U << line || taint_is_on_file(&taint_log, planted));
        assert_true(touched & 1U << line || !taint_is_on_file(&taint_log, kept));
    }
    assert_false(taint_is_on_file(&taint_log, "/gone/other"));
}

static char *records(void)
{
    autolist lines = {0};
    for (int line = 0; line < LINES; line++)
        list_take(
            &lines,
            xasprintf("{\"path\":\"/gone/%d\",\"birth\":\"1:2.%d\",\"kept\":[\"/gone/%d/kept\"]}\n",
                      line, line, line));
    return list_join(&lines, "");
}

TEST(the_journal_and_the_archive_lose_only_the_torn_line)
{
    autofree char *text = records();
    for_each_damage(TAINT_JOURNAL, text, check_taints);
    for_each_damage("writable-sorted.jsonl", text, check_taints);
}

static void check_append(const char *path, unsigned touched)
{
    AUTO(error_free) Error error = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    TaintRecord later = {"/later", .birth = ""};
    assert_true(taint_file_append(folder, &(TaintRecords){&later, 1}, &error));
    assert_true(taint_log_read(&machine, &taint_log, &error));
    assert_true(taint_is_on_file(&taint_log, "/later/a"));
    /* A line whose path is whole still counts. */
    autofree char *text = file_read(path, 4096, NULL);
    assert_true(strstr(text, "\"/gone/0\"") == NULL || taint_is_on_file(&taint_log, "/gone/0/a"));
    check_taints(path, touched | ~1U);
}

TEST(a_record_that_follows_a_torn_line_counts)
{
    for_each_damage(TAINT_JOURNAL,
                    "{\"path\":\"/gone/0\",\"birth\":\"\",\"kept\":[\"/gone/0/kept\"]}\n",
                    check_append);
}

static void check_log(const char *path, unsigned touched)
{
    log_append(path, "{\"n\":\"later\"}\n");
    LogMarks marks = {0};
    autolist lines = log_read(&machine, NULL, &marks);
    free(marks.items);
    assert_true(list_has(&lines, "{\"n\":\"later\"}"));
    for (int line = 0; line < LINES; line++) {
        autofree char *wanted = xasprintf("{\"n\":%d}", line);
        assert_true(touched & 1U << line || list_has(&lines, wanted));
    }
}

TEST(the_log_loses_only_the_torn_line)
{
    for_each_damage("log/launchers/a.jsonl",
                    "{\"n\":0}\n{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n{\"n\":4}\n", check_log);
}

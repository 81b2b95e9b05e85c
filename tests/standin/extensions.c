/*
 * Sandbox extensions. $ROOT/extensions lists those that init holds. If $ROOT/fault names a step,
 * that step fails: issue, path, consume, effect or release.
 */
#include "base/darwin_sandbox.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/standin/standin.h"

static List held; /* "CLASS PATH", or "" once released */

static bool fails_at(const char *step)
{
    autofree char *path = path_join(standin_root(), "fault");
    autofree char *fault = file_read(path, 100, NULL);
    return fault != NULL && text_starts(fault, step);
}

static void save(void)
{
    autofree char *path = path_join(standin_root(), "extensions");
    autofree char *text = list_join(&held, "\n");
    if (!file_save(path, text, true))
        abort();
}

char *sandbox_extension_issue_file(const char *class, const char *path, uint32_t flags)
{
    if (flags != 0 || fails_at("issue"))
        return NULL;
    return xasprintf("%s;%s%s", class, fails_at("path") ? "/elsewhere" : "", path);
}

int64_t sandbox_extension_consume(const char *token)
{
    if (fails_at("consume"))
        return -1;
    list_add(&held, token);
    *strchr(held.items[held.count - 1], ';') = ' ';
    save();
    return (int64_t)held.count;
}

int sandbox_extension_release(int64_t handle)
{
    if (fails_at("release"))
        return -1;
    *held.items[handle - 1] = '\0';
    save();
    return 0;
}

int standin_check_extensions(const char *operation, const char *path)
{
    if (held.count == 0)
        return -1;
    const char *class = text_equal(operation, "file-read-data")
                            ? "com.apple.app-sandbox.read"
                            : "com.apple.app-sandbox.read-write";
    EACH(entry, &held)
        if (text_starts(*entry, class) && path_within(path, strchr(*entry, ' ') + 1))
            return fails_at("effect");
    return 1;
}

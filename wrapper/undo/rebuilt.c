#include "wrapper/undo/rebuilt.h"

#include "base/text.h"
#include "wrapper/git/beneath.h"

#define CACHE_SIGNATURE "Signature: 8a477f597d28d172789f06886806bc55"

enum {
    MAX_BYTES = 1 << 20
};

static const char *const always[] = {"node_modules",  "__pycache__", ".tox",        ".mypy_cache",
                                     ".pytest_cache", ".ruff_cache", ".gradle",     ".next",
                                     ".nuxt",         ".turbo",      ".svelte-kit", ".parcel-cache",
                                     ".zig-cache",    ".pnpm-store", "DerivedData"};
/* Some projects keep sources under these names, so the .gitignore beside them must agree. */
static const char *const if_ignored[] = {"build",  "dist",   "target", "out",     "vendor", "Pods",
                                         ".build", "_build", "deps",   "zig-out", ".venv",  "venv"};

bool name_is_rebuilt(const char *name)
{
    return TEXT_AMONG(name, always);
}

static bool is_ignored(int parent, const char *name)
{
    autofree char *text = beneath_read(parent, ".gitignore", MAX_BYTES, NULL);
    autolist lines = list_split(text ? text_without_bom(text) : "", "\r\n");
    EACH(line, &lines) {
        autofree char *pattern = text_before(*line + (**line == '/'), "/");
        if (text_equal(pattern, name))
            return true;
    }
    return false;
}

bool folder_is_rebuilt(int parent, const char *name, int folder, const List *names)
{
    autofree char *tag = list_has(names, "CACHEDIR.TAG")
                             ? beneath_read(folder, "CACHEDIR.TAG", MAX_BYTES, NULL)
                             : NULL;
    return (tag != NULL && text_starts(tag, CACHE_SIGNATURE)) ||
           (list_has(names, "pyvenv.cfg") && list_has(names, "bin") && !list_has(names, ".git")) ||
           (list_has(names, "CMakeCache.txt") && !list_has(names, "CMakeLists.txt")) ||
           (TEXT_AMONG(name, if_ignored) && is_ignored(parent, name));
}

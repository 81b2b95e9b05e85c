#include "wrapper/machine/hard_links.h"

#include <dirent.h>

#include "base/path.h"
#include "base/text.h"

/* The cost of a start may not depend on the size of the project. */
enum {
    MAX_ENTRIES = 256,
    MAX_TOP_FOLDERS = 64,
    MAX_SAMPLED_FOLDERS = 48,
    MAX_SUBFOLDERS = 8,
    MAX_FILES = 3,
    MAX_DEPTH = 8
};

static const char *const package_folders[] = {"node_modules", ".pixi"};
static const char *const environment_marks[] = {"pyvenv.cfg", "conda-meta"};
/* Within those, the packages lie behind these names. */
static const char *const leads[] = {".pnpm", ".bun", ".store", "envs", "site-packages", "lib"};

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool has(int folder, const char *name)
{
    return faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Lists up to `max` subfolders, and says whether one of the first files is hard-linked. */
static bool read_folder(int fd, size_t max, List *subfolders)
{
    DIR *folder = fdopendir(open_folder(fd, "."));
    bool is_linked = false;
    const struct dirent *entry;
    for (int entries = 0, files = 0;
         folder != NULL && entries < MAX_ENTRIES && (entry = readdir(folder)) != NULL; entries++) {
        struct stat status;
        const char *name = entry->d_name;
        const bool is_unknown = entry->d_type == DT_UNKNOWN;
        if ((entry->d_type == DT_DIR || is_unknown) && subfolders->count < max &&
            strspn(name, ".") < strlen(name) && !text_equal(name, "__pycache__"))
            list_add_new(subfolders, name);
        /* Some packages, such as esbuild, hard-link their own program. */
        if ((entry->d_type == DT_REG || is_unknown) && files++ < MAX_FILES &&
            fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            is_linked |=
                S_ISREG(status.st_mode) && status.st_nlink > 1 && !(status.st_mode & S_IXUSR);
    }
    if (folder != NULL)
        closedir(folder);
    return is_linked;
}

static bool sample(int parent, const char *name, int depth, int *budget)
{
    autoclose int fd = depth<MAX_DEPTH && * budget> 0 ? open_folder(parent, name) : -1;
    autolist subfolders = {0};
    if (fd < 0)
        return false;
    --*budget;
    for (size_t i = 0; i < COUNT(leads); i++)
        if (has(fd, leads[i]))
            list_add(&subfolders, leads[i]);
    if (read_folder(fd, MAX_SUBFOLDERS, &subfolders))
        return true;
    EACH(subfolder, &subfolders)
        if (sample(fd, *subfolder, depth + 1, budget))
            return true;
    return false;
}

static bool holds_packages(int parent, const char *name)
{
    bool is_environment = false;
    for (size_t i = 0; i < COUNT(environment_marks); i++) {
        autofree char *mark = path_join(name, environment_marks[i]);
        is_environment |= has(parent, mark);
    }
    return is_environment || TEXT_AMONG(name, package_folders);
}

List hard_links_find(const char *project)
{
    static const char *const usual[] = {"node_modules", ".venv"};
    autoclose int top = open_folder(AT_FDCWD, project);
    autolist names = {0};
    autolist folders = {0};
    LIST_ADD(&names, usual[0], usual[1]);
    read_folder(top, MAX_TOP_FOLDERS, &names);
    EACH(name, &names) {
        if (holds_packages(top, *name))
            list_add(&folders, *name);
        else if (**name != '.')
            for (size_t i = 0; i < COUNT(usual); i++)
                list_take(&folders, path_join(*name, usual[i]));
    }
    List found = {0};
    EACH(folder, &folders)
        if (sample(top, *folder, 0, &(int){MAX_SAMPLED_FOLDERS}))
            list_take(&found, path_join(project, *folder));
    return found;
}

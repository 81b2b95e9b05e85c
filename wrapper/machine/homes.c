#include "wrapper/machine/homes.h"

#include "base/file.h"
#include "base/mountinfo.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/drives.h"
#include "wrapper/machine/resolve.h"

/*
 * Service accounts have their homes in these folders, which hold much else and must stay visible.
 */
static const char *const system_folders[] = {
    "/",    "/var",       "/var/lib", "/opt",       "/srv",         "/tmp",        "/var/tmp",
    "/usr", "/usr/share", "/usr/lib", "/usr/local", "/private/var", "/private/tmp"};

static void hide(Facts *facts, const char *path, Purpose purpose)
{
    candidates_add(facts, path, (Candidate){.zone = ZONE_INVISIBLE, .purpose = purpose});
}

/* `view` is home itself or another mount of it, which may show its parent too. */
static void hide_home(Facts *facts, const ResolvedPath *home, const ResolvedPath *view,
                      bool with_parent)
{
    autofree char *parent = path_parent(home->real);
    autofree char *parent_in_view = path_parent(view->real);
    if (with_parent && !TEXT_AMONG(parent, system_folders))
        hide(facts, parent_in_view, PURPOSE_SHARED);
    hide(facts, view->given, PURPOSE_HOME);
}

static void add_other_mounts(const ResolvedPath *home, const MountInfo *mounts, Facts *facts)
{
    char **own = NULL;
    EACH(mount, mounts)
        if (path_within(home->real, mount->items[MOUNTINFO_POINT]) &&
            (own == NULL || path_within(mount->items[MOUNTINFO_POINT], own[MOUNTINFO_POINT])))
            own = mount->items;
    if (own == NULL)
        return;

    autofree char *on_device =
        path_join(own[MOUNTINFO_ROOT], path_rest(home->real, own[MOUNTINFO_POINT]));
    EACH(mount, mounts) {
        char **other = mount->items;
        if (other == own || !text_equal(other[MOUNTINFO_DEVICE], own[MOUNTINFO_DEVICE]) ||
            path_within(other[MOUNTINFO_POINT], home->real))
            continue;
        if (path_below(other[MOUNTINFO_ROOT], on_device)) {
            hide(facts, other[MOUNTINFO_POINT], PURPOSE_HOME);
        } else if (path_within(on_device, other[MOUNTINFO_ROOT])) {
            autofree char *path =
                path_join(other[MOUNTINFO_POINT], path_rest(on_device, other[MOUNTINFO_ROOT]));
            autoresolved alias = resolve_path(path);
            if (alias.file_id.inode == home->file_id.inode &&
                list_add_new(&facts->homes, alias.real))
                hide_home(facts, home, &alias, path_below(on_device, other[MOUNTINFO_ROOT]));
        }
    }
}

static void add_home(const ResolvedPath *home, Facts *facts)
{
    hide_home(facts, home, home, true);
    list_add_new(&facts->homes, home->real);
}

void survey_homes(const Machine *machine, Facts *facts)
{
    autoresolved home = resolve_path(machine->home);
    add_home(&home, facts);
    autofree char *text = file_read("/proc/self/mountinfo", MOUNTINFO_MAX_BYTES, NULL);
    AUTO(mountinfo_free) MountInfo mounts = mountinfo_parse(text);
    add_other_mounts(&home, &mounts, facts);
    drives_hide(&mounts, facts);

    /* With HOME pointed elsewhere, the account's own home must still be hidden. */
    autoresolved account = resolve_path(machine->account_home ? machine->account_home : "/");
    if (account.file_id.kind == KIND_FOLDER && !TEXT_AMONG(account.real, system_folders) &&
        !path_within(account.real, "/usr") && !list_has(&facts->homes, account.real))
        add_home(&account, facts);
}

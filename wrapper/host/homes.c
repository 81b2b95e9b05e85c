/* Home can be reached by more paths than $HOME, and other users' homes lie next to it. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/claims.h"
#include "wrapper/host/place.h"

enum {
    MOST_MOUNT_BYTES = 16 << 20,
    DEVICE = 2,
    ROOT = 3,
    POINT = 4
};

/* Service accounts live in these, among things that are no homes. */
static const char *const system_folders[] = {
    "/",    "/var",       "/var/lib", "/opt",       "/srv",         "/tmp",        "/var/tmp",
    "/usr", "/usr/share", "/usr/lib", "/usr/local", "/private/var", "/private/tmp"};

typedef struct {
    List *items; /* the fields of a line of mountinfo(5) */
    size_t count;
} Mounts;

static void unescape(char *field)
{
    char *out = field;
    for (const char *in = field; *in != '\0'; in++) {
        *out = *in;
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        }
        out++;
    }
    *out = '\0';
}

static Mounts read_mounts(void)
{
    autofree char *text = file_read("/proc/self/mountinfo", MOST_MOUNT_BYTES, NULL);
    autolist lines = list_split(text ? text : "", "\n");
    Mounts mounts = {0};
    EACH(line, &lines) {
        List fields = list_split(*line, " ");
        EACH(field, &fields)
            unescape(*field);
        if (fields.count > POINT)
            PUSH(&mounts, fields);
        else
            list_free(&fields);
    }
    return mounts;
}

static void mounts_free(Mounts *mounts)
{
    EACH(mount, mounts)
        list_free(mount);
    free(mounts->items);
}

static void hide(Facts *facts, const char *path, Purpose purpose)
{
    claim_path(facts, path, (Claim){.zone = ZONE_INVISIBLE, .purpose = purpose});
}

static bool is_system_folder(const char *path)
{
    for (size_t i = 0; i < COUNT(system_folders); i++)
        if (text_equal(path, system_folders[i]))
            return true;
    return false;
}

/* `view` is home itself or another mount of it, which may show its parent too. */
static void hide_home(Facts *facts, const Place *home, const Place *view, bool with_parent)
{
    autofree char *parent = path_parent(home->real);
    autofree char *parent_in_view = path_parent(view->real);
    if (with_parent && !is_system_folder(parent))
        hide(facts, parent_in_view, PURPOSE_SHARED);
    hide(facts, view->given, PURPOSE_HOME);
}

static void claim_other_mounts(const Place *home, Facts *facts)
{
    AUTO(mounts_free) Mounts mounts = read_mounts();
    char **own = NULL;
    EACH(mount, &mounts)
        if (path_within(home->real, mount->items[POINT]) &&
            (own == NULL || path_within(mount->items[POINT], own[POINT])))
            own = mount->items;
    if (own == NULL)
        return;

    autofree char *on_device = path_join(own[ROOT], path_rest(home->real, own[POINT]));
    EACH(mount, &mounts) {
        char **other = mount->items;
        if (other == own || !text_equal(other[DEVICE], own[DEVICE]) ||
            path_within(other[POINT], home->real))
            continue;
        if (path_below(other[ROOT], on_device)) {
            hide(facts, other[POINT], PURPOSE_HOME);
        } else if (path_within(on_device, other[ROOT])) {
            autofree char *path = path_join(other[POINT], path_rest(on_device, other[ROOT]));
            autoplace alias = place_locate(path);
            if (alias.identity.inode == home->identity.inode &&
                list_add_new(&facts->homes, alias.real))
                hide_home(facts, home, &alias, path_below(on_device, other[ROOT]));
        }
    }
}

static void claim_home(const Place *home, Facts *facts)
{
    hide_home(facts, home, home, true);
    list_add_new(&facts->homes, home->real);
}

void claim_homes(const Host *host, Facts *facts)
{
    autoplace home = place_locate(host->home);
    claim_home(&home, facts);
    claim_other_mounts(&home, facts);

    /* With HOME pointed elsewhere, the account's own home must still be hidden. */
    autoplace account = place_locate(host->account_home ? host->account_home : "/");
    if (account.identity.kind == KIND_FOLDER && !is_system_folder(account.real) &&
        !path_within(account.real, "/usr") && !list_has(&facts->homes, account.real))
        claim_home(&account, facts);
}

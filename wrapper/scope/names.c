#include "wrapper/scope/names.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"

const Name zone_names[ZONE_COUNT] = {
    [ZONE_INVISIBLE] = {"invisible", N_("invisible")},
    [ZONE_BLOCKED] = {"blocked", N_("blocked")},
    [ZONE_READ_ONLY] = {"read-only", N_("read-only")},
    [ZONE_PROTECTED] = {"protected", N_("protected")},
    [ZONE_WRITABLE] = {"writable", N_("writable")},
    [ZONE_PRIVATE] = {"private", N_("private")},
    [ZONE_UNBLOCKED] = {"unblocked", N_("unblocked")},
};

const Name purpose_names[PURPOSE_COUNT] = {
    [PURPOSE_SYSTEM] = {"system", N_("the system")},
    [PURPOSE_KERNEL] = {"kernel", N_("devices and processes")},
    [PURPOSE_HOME] = {"home", N_("home")},
    [PURPOSE_SHARED] = {"shared", N_("other homes, drives and shared folders")},
    [PURPOSE_TEMP] = {"temp", N_("temporary files")},
    [PURPOSE_SESSION] = {"session", N_("this shell's helper files")},
    [PURPOSE_WORKSPACE] = {"workspace", N_("the workspace")},
    [PURPOSE_GRANT] = {"grant", N_("granted")},
    [PURPOSE_STARTUP] = {"startup", N_("startup file")},
    [PURPOSE_PROGRAM] = {"program", N_("programs")},
    [PURPOSE_RUNS_OUTSIDE] = {"runs-outside", N_("it runs outside later")},
    [PURPOSE_GIT] = {"git", N_("git uses it outside too")},
    [PURPOSE_GIT_CONFIG] = {"git-config", N_("git's configuration, which can run programs")},
    [PURPOSE_WORKTREE] = {"worktree", N_("part of this repository")},
    [PURPOSE_SERVICE] = {"service", N_("a socket that may be used")},
    [PURPOSE_DEVICE] = {"device", N_("a device that may be used")},
    [PURPOSE_STORAGE] = {"storage", N_("this shell's history and cache")},
    [PURPOSE_SECRET] = {"secret", N_("credentials or history")},
    [PURPOSE_PRIVATE_KEYS] = {"private-keys", N_("private keys")},
    [PURPOSE_SOCKET] = {"socket", N_("a socket of a program outside")},
    [PURPOSE_BLOCK] = {"block", N_("blocked on request")},
    [PURPOSE_OWN] = {"scopeshelf", N_("scopeshelf's own files")},
    [PURPOSE_BINARY] = {"binary", N_("the scopeshelf program")},
    [PURPOSE_REVOKED] = {"revoked", N_("revoked")},
    [PURPOSE_SIBLING] = {"sibling", N_("names that start so, for saving a granted file")},
    [PURPOSE_STATE] = {"state", N_("in an agent's state, and not known to be plain data")},
    [PURPOSE_SCRATCH] = {"scratch", N_("scratch files that a running agent obeys")},
    [PURPOSE_PRIVATE_DATA] = {"private-data", N_("the sandbox's own data and settings")},
    [PURPOSE_TRANSCRIPTS] = {"transcripts", N_("an agent's transcripts, kept apart by project")},
};

const Name kind_names[KIND_COUNT] = {
    [KIND_MISSING] = {"missing", NULL}, [KIND_UNKNOWN] = {"unknown", NULL},
    [KIND_FILE] = {"file", NULL},       [KIND_FOLDER] = {"folder", NULL},
    [KIND_SPECIAL] = {"special", NULL},
};

const Name notice_names[NOTICE_COUNT] = {
    [NOTICE_PROJECT] = {"project", N_("Project file:")},
    [NOTICE_PRESET] = {"preset", N_("Presets:")},
    [NOTICE_FEATURE] = {"feature", N_("Enabled:")},
    [NOTICE_DROPPED] = {"dropped", N_("Dropped in read-only mode:")},
    [NOTICE_WAY_OUT] = {"way-out", N_("Enabled, and a way out of the sandbox:")},
    [NOTICE_APPENDED] = {"appended", N_("Your own Seatbelt rules, which why does not know:")},
    [NOTICE_NO_EFFECT] = {"no-effect", N_("No effect on this system:")},
    [NOTICE_NOT_GRANTED] = {"not-granted", N_("Not granted, but loaded by a startup file:")},
    [NOTICE_LEFT_OUT] = {"left-out", N_("Left out on purpose, but loaded by a startup file:")},
    [NOTICE_REPOSITORY] = {"repository", N_("git will work only if you start in:")},
    [NOTICE_OPENED] = {"opened", N_("Warning, writable although it runs outside:")},
    [NOTICE_DISTRUSTED] = {"distrusted",
                           N_("Not granted, since a sandbox could have redirected it:")},
    [NOTICE_NOT_YET_BLOCKED] = {"not-yet-blocked", N_("Missing; blocked once it appears:")},
    [NOTICE_NO_HOST] = {"no-host", N_("Not a host, so it matches nothing:")},
    [NOTICE_HARD_LINKS] =
        {"hard-links",
         N_("Warning, hard-linked to a package store, so a write there changes your other projects:")},
    [NOTICE_TRACKED] = {"tracked",
                        N_("Blocked, but git tracks it, so its history still shows it:")},
    [NOTICE_WITHHELD] = {"withheld", N_("Settings withheld, so they do not apply inside:")},
    [NOTICE_REAL_KEY] = {"real-key", N_("Real keys, which every program here can read:")},
    [NOTICE_NO_KEY] = {"no-key", N_("Not set outside, so there is no key to use:")},
    [NOTICE_KEY_IN_FILE] = {"key-in-file", N_("Warning, a key that should stay outside is in:")},
    [NOTICE_UNTRUSTED_ROOTS] = {"untrusted-roots",
                                N_("Not trusted with your keys, since a sandbox can write it:")},
    [NOTICE_KERNEL] = {"kernel", N_("This kernel cannot close:")},
};

const Name network_names[NETWORK_COUNT] = {
    [NETWORK_OPEN] = {"open", NULL},
    [NETWORK_FILTER] = {"filter", NULL},
    [NETWORK_OFF] = {"off", NULL},
};

bool notice_is_warning(NoticeKind kind)
{
    return kind != NOTICE_PROJECT && kind != NOTICE_PRESET && kind != NOTICE_FEATURE &&
           kind != NOTICE_DROPPED && kind != NOTICE_LEFT_OUT && kind != NOTICE_NO_KEY;
}

const char *notice_hint(NoticeKind kind, const char *subject)
{
    if (kind == NOTICE_NOT_GRANTED)
        return _("press d in the shelf, or set shell.loadedFiles");
    if (kind == NOTICE_WITHHELD)
        return _("start with --enable registry-login, which shows the credentials too");
    if (kind == NOTICE_REAL_KEY)
        return _("start with --secret NAME");
    if (kind == NOTICE_KEY_IN_FILE)
        return _("take it out of there, or start with --block FILE");
    if (kind == NOTICE_REPOSITORY)
        return _("start there, or add --enable repository");
    if (kind != NOTICE_HARD_LINKS)
        return NULL;
    return text_ends(subject, "/node_modules")
               ? _("delete it and install again inside, or outside with pnpm's --package-import-method=copy or Bun's --backend=copyfile")
               : _("delete it and install again inside, or outside with uv's --link-mode=copy or conda's --copy");
}

int name_find(const Name *names, int count, const char *json)
{
    for (int i = 0; i < count; i++)
        if (text_equal(names[i].json, json))
            return i;
    return -1;
}

char *rule_describe(const Rule *rule, const char *home)
{
    autofree char *path = path_abbreviate(rule->path, home);
    autofree char *origin = origin_describe(rule->origin, home);
    if (rule->pattern != NULL)
        return xasprintf(_("%s (matches the blocked pattern %s; %s)"), path, rule->pattern, origin);
    return xasprintf("%s (%s; %s)", path, translate(purpose_names[rule->purpose].text), origin);
}

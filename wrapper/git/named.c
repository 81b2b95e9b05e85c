#include "wrapper/git/named.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_EXAMINED_BYTES = 16 << 20,
    MAX_ALTERNATES_BYTES = 64 << 10,
    MAX_ALTERNATES = 64,
    MAX_ALTERNATES_DEPTH = 5 /* as in git */
};

/* clang-format off */
static const char *const keys[] = {
    "core.excludesfile=", "core.attributesfile=", "commit.template=", "user.signingkey=",
    "gpg.allowedsignersfile=", "gpg.revocationfile=", "mailmap.file=", "blame.ignorerevsfile=",
    "diff.orderfile=", "format.signaturefile=", "fsck.skiplist=", "fetch.skiplist=",
    "receive.skiplist=", "http.sslcainfo=", "http.sslcapath=", "http.sslcert=",
    "http.proxysslcainfo=", "http.proxysslcert=", "http.pinnedpubkey=", "sendemail.aliasesfile=",
    "sendemail.smtpsslcertpath=", "core.hookspath=", "init.templatedir=",
};
/* clang-format on */

const char *git_named_file(const char *setting)
{
    for (size_t i = 0; i < COUNT(keys); i++)
        if (text_starts(setting, keys[i]))
            return setting + strlen(keys[i]);
    return NULL;
}

/* An SSH key in its public form starts with its type, and then the same in base64. */
static bool has_only_public_keys(const char *text)
{
    autolist lines = list_split(text, "\r\n");
    EACH(line, &lines)
        if (**line != '#' && strstr(*line, " AAAA") == NULL)
            return false;
    return lines.count > 0;
}

static void add_grant(Facts *facts, const char *path, Zone zone, NamedBy named_by)
{
    autofree char *file = xstrdup(named_by.file);
    candidates_add(
        facts, path,
        (Candidate){.zone = zone,
                    .purpose = PURPOSE_GIT,
                    .need = NEED_IF_HIDDEN,
                    .derived_from = file,
                    .first_derived_from = named_by.first ? intern(named_by.first) : NULL});
}

void git_show_named(Facts *facts, const char *path, NamedBy named_by)
{
    autofree char *text = file_read(path, MAX_EXAMINED_BYTES, NULL);
    if (text != NULL && strstr(text, "PRIVATE KEY-----") != NULL) {
        autofree char *public_half = xasprintf("%s.pub", path);
        if (!text_ends(path, ".pub"))
            git_show_named(facts, public_half, named_by);
        return;
    }
    if (text != NULL && strstr(path, "/.ssh/") != NULL && has_only_public_keys(text))
        add_grant(facts, path, ZONE_UNBLOCKED, named_by);
    add_grant(facts, path, ZONE_READ_ONLY, named_by);
}

static void show_alternates(Facts *facts, const char *objects, const char *first, List *shown,
                            int depth)
{
    autofree char *path = path_join(objects, "info/alternates");
    autofree char *text = file_read(path, MAX_ALTERNATES_BYTES, NULL);
    autofree char *real = text ? file_real_path(path) : NULL;
    if (real == NULL || depth > MAX_ALTERNATES_DEPTH)
        return;
    candidates_add(facts, path, (Candidate){.zone = ZONE_PROTECTED, .purpose = PURPOSE_GIT});
    const NamedBy named_by = {real, first ? first : path};
    autolist lines = list_split(text, "\n");
    EACH(line, &lines) {
        autofree char *folder = path_join(objects, *line);
        autofree char *target = file_real_path(folder);
        if (target == NULL || !text_ends(target, "/objects") || shown->count == MAX_ALTERNATES ||
            !list_add_new(shown, target))
            continue;
        add_grant(facts, folder, ZONE_READ_ONLY, named_by);
        show_alternates(facts, target, named_by.first, shown, depth + 1);
    }
}

void git_show_alternates(Facts *facts, const char *git_folder)
{
    autofree char *objects = path_join(git_folder, "objects");
    autolist shown = {0};
    show_alternates(facts, objects, NULL, &shown, 0);
}

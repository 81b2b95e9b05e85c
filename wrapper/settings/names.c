#include "wrapper/settings/names.h"

#include <ctype.h>

#include "base/text.h"
#include "wrapper/settings/scan.h"

/*
 * The first row that matches decides. Names are in lower case and without - and _, so that one
 * table serves min-release-age, minReleaseAge and MIN_RELEASE_AGE of every tool.
 */
static const struct {
    SettingKind kind;
    const char *patterns;
} kinds[] = {
    {SETTING_ORDINARY,
     "*initauthor* init.author.* gitauthor* sshauthsock authtype authenticate keyringprovider @key "
     "bundlebuild.* *credentialproviders credentialprovider"},
    {SETTING_ADDRESS, "bundlemirror.*"},
    {SETTING_SECRET, "*token* *auth* *passw* *pass *pwd *passphrase* *secret* *credential* *key "
                     "*keys *keyfile* *otp pin *cookie* *header* *username *proxyuser *login "
                     "httpbasic bearer servers clientcert* certfile *sslcert"},
    {SETTING_OUTSIDE, "cache *cachedir *cachefolder globalfolder *targetdir builddir tmp logsdir "
                      "log statedir gocache gomodcache gopath gobin gotmpdir pkgsdirs "
                      "localrepository *home *userconfig *globalconfig *configfile localprefix"},
    {SETTING_PATH, "cafile cert *cainfo *cafilepath sslverify storedir"},
    {SETTING_ENTRIES,
     "registries npmscopes npmregistries scopes source repositories customchannels "
     "custommultichannels networksettings namedregistries"},
    {SETTING_TABLE, "alias profile target patch term unstable resolver packagesources "
                    "packagesourcemapping disabledpackagesources packageextensions logfilters "
                    "supportedarchitectures excludenewerpackage activeprofiles plugingroups "
                    "activation peerdependencyrules overrides"},
    {SETTING_ADDRESS, "goproxy gonoproxy *noproxy *nonproxyhosts"},
    {SETTING_PROXY, "*proxy proxies proxyservers *proxyhost *proxyport"},
    {SETTING_ADDRESS, "*registry *registryserver *index *url *urls *mirror *mirrors *site *host "
                      "*hosts *findlinks *channels channelalias *whitelist"},
    {SETTING_ORDINARY,
     "*age *agegate *ageexclude *before *excludenewer *uploadedpriorto *cooldown *timeout *retries "
     "*level *strategy *mode *method *policy *preference *priority *resolution *format *color "
     "*progress *progressbar *linker *scripts *script *scriptshell *dependencies *packages "
     "*package *pattern *patterns *version *versions *prefix *license *tag *scope *access *omit "
     "*include *exclude *binary *prerelease *python *pythondownloads *platform *arch *libc *os "
     "*cpu *flags *options *jvmargs *jobs *wrapper *editor *shell *browser *viewer *message "
     "*protocol *behavior *backend *solver *envprompt *envsdirs *subdir *toolchain *frequency "
     "*rootuseraction *usefeature *usedeprecated *constraint *lockfile *trustpolicyexclude "
     "allow* ignore* only* ca email name id type default replacewith directory localregistry git "
     "branch rev vcs edition runner target rustc rustdoc port layout mirrorof mirroroflayouts "
     "yarnpath lastupdatecheck scanner auto org.gradle.* kotlin.* android.* bundlepath bundlewith "
     "bundlewithout bundlegem.* goprivate gonosumdb gosumdb goinsecure govcs goexperiment "
     "go111module goamd64 goarm godebug cc cxx @xmlns* @xsi:* preferredinstall minimumstability"},
};

bool name_matches(const char *name, const char *patterns)
{
    const size_t own = strlen(name);
    for (size_t length; *patterns != '\0'; patterns += length + (patterns[length] == ' ')) {
        length = strcspn(patterns, " ");
        const bool open_start = *patterns == '*';
        const bool open_end = patterns[length - 1] == '*';
        const size_t fixed = length - open_start - open_end;
        for (size_t at = 0; at + fixed <= own && (at == 0 || open_start); at++)
            if ((open_end || at + fixed == own) && name[at] == patterns[open_start] &&
                memcmp(name + at, patterns + open_start, fixed) == 0)
                return true;
    }
    return false;
}

SettingKind setting_kind(const char *name)
{
    /* npm puts a scope or a registry first, and Bundler writes a dot as two underscores. */
    if (is_one_of(*name, "@/") && strchr(name, ':') != NULL &&
        !name_matches(name, "@xmlns:* @xsi:*"))
        name = strrchr(name, ':') + 1;
    const bool is_bundlers = text_starts(name, "BUNDLE_");
    if (is_bundlers && strstr(name, "__") != NULL &&
        !name_matches(name, "BUNDLE_MIRROR__* BUNDLE_BUILD__* BUNDLE_GEM__*"))
        return SETTING_SECRET; /* it is a host's name */
    autobuffer plain = {0};
    buffer_add(&plain, "");
    for (const char *at = name; *at != '\0'; at++) {
        if (is_bundlers && text_starts(at, "__"))
            buffer_add(&plain, ".");
        else if (!is_one_of(*at, "-_[]"))
            buffer_printf(&plain, "%c", tolower((unsigned char)*at));
    }
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (name_matches(plain.data, kinds[i].patterns))
            return kinds[i].kind;
    return SETTING_UNKNOWN;
}

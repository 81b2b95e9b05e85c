#include "banner/catalogue.h"

#include "base/text.h"

static const struct {
    const char *name;
    const Translation *table;
} languages[] = {{"en", NULL}, {"de", catalogue_de}};

static const struct {
    int number;
    const char *text;
} errno_texts[] = {
    {EACCES, N_("permission denied")},
    {EPERM, N_("operation not permitted")},
    {ENOENT, N_("no such file or folder")},
    {ENOTDIR, N_("not a folder")},
    {EISDIR, N_("it is a folder")},
    {ENXIO, N_("not a regular file")},
    {EEXIST, N_("it exists already")},
    {ELOOP, N_("too many symbolic links")},
    {ENAMETOOLONG, N_("the name is too long")},
    {EFBIG, N_("the file is too large")},
    {E2BIG, N_("the argument list is too long")},
    {ENOSPC, N_("no space left on the device")},
    {EROFS, N_("the file system is read-only")},
    {EMFILE, N_("too many open files")},
    {ENOMEM, N_("out of memory")},
    {ENOEXEC, N_("not an executable format")},
    {ENOSYS, N_("this kernel lacks the call")},
    {EIO, N_("input/output error")},
    {EADDRINUSE, N_("another program is listening there")},
    {ECONNREFUSED, N_("connection refused")},
    {ECONNRESET, N_("the connection was closed")},
    {ETIMEDOUT, N_("no answer in time")},
    {ENETUNREACH, N_("the network is unreachable")},
    {EHOSTUNREACH, N_("the host is unreachable")},
};

static const Translation *selected;

bool catalogue_select(const char *language)
{
    for (size_t i = 0; i < COUNT(languages); i++) {
        if (text_equal(language, languages[i].name)) {
            selected = languages[i].table;
            return true;
        }
    }
    return false;
}

static const char *language_of(const char *locale)
{
    for (size_t i = 0; i < COUNT(languages); i++)
        if (text_starts(locale, languages[i].name) && strchr("_.@-", locale[2]) != NULL)
            return languages[i].name;
    return NULL;
}

const char *catalogue_language(const List *environment)
{
    const char *chosen = list_value(environment, LANGUAGE_VARIABLE);
    if (chosen != NULL && language_of(chosen) != NULL)
        return language_of(chosen);
    static const char *const names[] = {"LANG", "LC_MESSAGES", "LC_ALL"};
    const char *locale = "C";
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *value = list_value(environment, names[i]);
        if (value != NULL && *value != '\0')
            locale = value;
    }
    if (text_equal(locale, "C") || text_equal(locale, "POSIX"))
        return "en";

    const char *preferred = list_value(environment, "LANGUAGE");
    autolist languages_wanted = list_split(preferred ? preferred : "", ":");
    list_add(&languages_wanted, locale);
    EACH(wanted, &languages_wanted)
        if (language_of(*wanted) != NULL)
            return language_of(*wanted);
    return "en";
}

const char *catalogue_selected(void)
{
    return selected ? "de" : "en";
}

const char *translate(const char *english)
{
    for (const Translation *entry = selected; entry && entry->english; entry++)
        if (strcmp(entry->english, english) == 0 && *entry->translated != '\0')
            return entry->translated;
    return english;
}

const char *translate_errno(int number)
{
    for (size_t i = 0; i < COUNT(errno_texts); i++)
        if (errno_texts[i].number == number)
            return translate(errno_texts[i].text);
    return strerror(number);
}

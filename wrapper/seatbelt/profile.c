#include "wrapper/seatbelt/profile.h"

#include "banner/catalogue.h"
#include "base/embedded.h"
#include "base/text.h"
#include "wrapper/seatbelt/writer.h"

/*
 * A compiled profile has at most 65,535 bytes. Only the system can compile one, so an upper bound
 * is estimated: every path in full, and a node for each operation that tests it.
 */
enum {
    MAX_COMPILED_BYTES = 65535,
    FIXED_BYTES = 8192,
    BYTES_PER_PATH = 48,
    MAX_STRING_BYTES = 1023,
};

extern const Embedded seatbelt_files[];

static void write_part(Writer *writer, const char *name)
{
    buffer_add(&writer->text, writer->text.length > 0 ? "\n" : "");
    buffer_add(&writer->text, embedded_text(seatbelt_files, name));
}

static void write_features(Writer *writer)
{
    const Scope *scope = writer->scope;
    if (scope->seatbelt.services.count + scope->seatbelt.allowances.count > 0)
        write_heading(writer, "Features.");
    EACH(service, &scope->seatbelt.services)
        buffer_printf(&writer->text, "(allow mach-lookup (global-name%s \"%.*s\"))\n",
                      text_ends(*service, "*") ? "-prefix" : "", (int)strcspn(*service, "*"),
                      *service);
    EACH(allowance, &scope->seatbelt.allowances)
        buffer_printf(&writer->text, "(allow %s)\n", *allowance);
}

static bool check_size(const List *paths, Error *error)
{
    size_t size = FIXED_BYTES;
    EACH(path, paths) {
        if (strlen(*path) > MAX_STRING_BYTES)
            return fail(error, _("Seatbelt takes no path of more than %d bytes: %s"),
                        MAX_STRING_BYTES, *path);
        size += strlen(*path) + BYTES_PER_PATH;
    }
    if (size <= MAX_COMPILED_BYTES)
        return true;
    fail(error,
         _("the profile is too large for Seatbelt: %zu paths take about %zu of its %d bytes"),
         paths->count, size, MAX_COMPILED_BYTES);
    return advise(error, "%s", _("Grant or block a folder in place of many paths in it."));
}

bool profile_make(const Scope *scope, Profile *profile, Error *error)
{
    Writer writer = {.scope = scope};
    write_part(&writer, "base.sb");
    if (scope->denial_tag != NULL)
        buffer_printf(&writer.text, "(deny default (with message \"%s\"))\n", scope->denial_tag);
    write_files(&writer);
    write_part(&writer, "devices.sb");
    write_network(&writer);
    if (scope->network == NETWORK_OPEN)
        write_part(&writer, "online.sb");
    write_features(&writer);
    write_part(&writer, "last.sb");
    const size_t own_length = writer.text.length;
    EACH(text, &scope->seatbelt.appended) {
        write_heading(&writer, "Appended on request.");
        buffer_printf(&writer.text, "%s%s", *text, text_ends(*text, "\n") ? "" : "\n");
    }

    *profile = (Profile){buffer_finish(&writer.text), .own_length = own_length};
    autolist paths = writer.paths;
    for (size_t i = 0; i < paths.count; i++)
        list_take(&profile->parameters, xasprintf("PATH_%zu=%s", i + 1, paths.items[i]));
    return check_size(&paths, error);
}

Profile profile_for_gate(const char *binary)
{
    Writer writer = {0};
    write_part(&writer, "gate.sb");
    write_part(&writer, "online.sb");
    Profile profile = {.text = buffer_finish(&writer.text)};
    profile.own_length = strlen(profile.text);
    list_set(&profile.parameters, "PROGRAM", binary);
    return profile;
}

void profile_free(Profile *profile)
{
    free(profile->text);
    list_free(&profile->parameters);
}

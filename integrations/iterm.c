#include <cJSON.h>

#include "base/buffer.h"
#include "base/text.h"
#include "integrations/emulator.h"
#include "integrations/starter.h"

/* iTerm2 interpolates the command, where \ and $$ are special, then splits it like a shell. */
static void add_word(Buffer *command, const char *word)
{
    buffer_add(command, command->length > 0 ? " \"" : "\"");
    for (const char *c = word; *c != '\0'; c++) {
        if (*c == '\\')
            buffer_add(command, "\\\\\\");
        else if (*c == '"')
            buffer_add(command, "\\\\");
        else if (*c == '$' && c > word && c[-1] == '$')
            buffer_add(command, "\"\"");
        buffer_append(command, c, 1);
    }
    buffer_add(command, "\"");
}

char *iterm_profile(const Starter *starter)
{
    autobuffer command = {0};
    autolist words = emulator_login_command(starter->command);
    EACH(word, &words)
        add_word(&command, *word);

    /* iTerm2 interpolates names and badges too, after a backslash, so backslashes are replaced. */
    autofree char *label = text_escape(starter->label);
    for (char *backslash = label; (backslash = strchr(backslash, '\\')) != NULL;)
        *backslash = '/';
    autofree char *name = xasprintf("[sandbox] %s", label);
    autofree char *guid = xasprintf("scopeshelf-%s", starter->short_name);

    cJSON *document = cJSON_CreateObject();
    cJSON *profile = cJSON_CreateObject();
    cJSON_AddItemToArray(cJSON_AddArrayToObject(document, "Profiles"), profile);
    cJSON_AddStringToObject(profile, "Name", name);
    cJSON_AddStringToObject(profile, "Guid", guid);
    cJSON_AddStringToObject(profile, "Badge Text", name);
    cJSON_AddStringToObject(profile, "Custom Command", "Yes");
    cJSON_AddStringToObject(profile, "Command", command.data);
    autofree char *text = cJSON_Print(document);
    cJSON_Delete(document);
    return xasprintf("%s\n", text);
}

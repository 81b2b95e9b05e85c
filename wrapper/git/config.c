#include "wrapper/git/config.h"

#include <ctype.h>

#include "base/buffer.h"

static const char *read_name(const char *text, Buffer *name)
{
    for (; isalnum((unsigned char)*text) || *text == '-'; text++)
        buffer_append(name, &(char){(char)tolower((unsigned char)*text)}, 1);
    return text;
}

static const char *skip_subsection(const char *text)
{
    for (bool quoted = false; *text != '\0' && *text != '\n' && (quoted || *text != ']'); text++) {
        quoted ^= *text == '"';
        text += *text == '\\' && text[1] != '\0';
    }
    return text;
}

static char unescaped(char letter)
{
    static const char letters[] = "ntb";
    const char *found = strchr(letters, letter);
    return (char)(found ? "\n\t\b"[found - letters] : letter);
}

static const char *read_value(const char *text, Buffer *setting)
{
    size_t kept = setting->length;
    bool quoted = false;
    for (text += strspn(text, " \t"); *text != '\0' && *text != '\n'; text++) {
        if (!quoted && (*text == '#' || *text == ';'))
            break;
        if (*text == '"') {
            quoted = !quoted;
        } else if (*text == '\\' && text[1] != '\0') {
            text += text[1] == '\r' && text[2] == '\n' ? 2 : 1;
            buffer_append(setting, &(char){unescaped(*text)}, *text != '\n');
        } else {
            buffer_append(setting, text, 1);
            if (!quoted && isspace((unsigned char)*text))
                continue;
        }
        kept = setting->length;
    }
    setting->data[kept] = '\0';
    return text;
}

List git_config_parse(const char *text)
{
    List settings = {0};
    autobuffer section = {0};
    while (*text != '\0') {
        if (*text == '#' || *text == ';') {
            text += strcspn(text, "\n");
        } else if (*text == '[') {
            buffer_free(&section);
            text = skip_subsection(read_name(text + 1, &section));
        } else if (isalpha((unsigned char)*text)) {
            Buffer setting = {0};
            buffer_printf(&setting, "%.32s.", section.data ? section.data : "");
            text = read_name(text, &setting);
            text += strspn(text, " \t");
            buffer_add(&setting, "=");
            text = *text == '=' ? read_value(text + 1, &setting) : text;
            list_take(&settings, buffer_finish(&setting));
        } else {
            text++;
        }
    }
    return settings;
}

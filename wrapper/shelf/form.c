#include "wrapper/shelf/form.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/schema.h"
#include "wrapper/scope/target.h"

static const Origin origin = {LAYER_LAUNCHER, NULL};

void form_add(Form *form, RowKind kind, Key key, const char *value, const char *label)
{
    EACH(row, form)
        if (value != NULL && row->key == key && text_equal(row->value, value))
            return;
    PUSH(form, (Row){kind, key, xstrdup(value), xstrdup(label)});
}

void form_add_text(Form *form, RowKind kind, const char *text)
{
    form_add(form, kind, KEY_COUNT, NULL, text);
}

void form_add_values(Form *form, RowKind kind, const Config *layer, Key key, const char *suffix)
{
    EACH(entry, layer) {
        autofree char *label = xasprintf("%s%s", entry->value, suffix);
        if (entry->key == key)
            form_add(form, kind, key, entry->value, label);
    }
}

void form_free(Form *form)
{
    EACH(row, form) {
        free(row->value);
        free(row->label);
    }
    free(form->items);
}

static char *text_of(const Row *row, const Config *draft)
{
    const char *value = config_value(draft, row->key);
    if (row->kind == ROW_CHECKBOX)
        return xasprintf("[%c] %s", config_has(draft, row->key, row->value) ? 'x' : ' ',
                         row->label);
    if (row->kind == ROW_INHERITED)
        return xasprintf(_("[=] %s (by default)"), row->label);
    if (row->kind == ROW_RADIO)
        return xasprintf("(%c) %s", text_equal(value, row->value) ? '*' : ' ', row->label);
    if (row->kind == ROW_FIELD)
        return xasprintf("%s %s", row->label, value ? value : "___");
    return xasprintf(row->kind == ROW_ADD ? " +  %s" : "[ %s ]", row->label);
}

static bool is_selectable(const Row *row)
{
    return row->kind != ROW_HEADING && row->kind != ROW_NOTE;
}

size_t form_lay_out(const Form *form, const Config *draft, Lines *lines)
{
    size_t count = 0;
    EACH(row, form) {
        if ((row->kind == ROW_HEADING || row->kind == ROW_NEXT) && lines->count > 0)
            lines_wrap(lines, TONE_PLAIN, "");
        if (!is_selectable(row))
            lines_wrap(lines, row->kind == ROW_HEADING ? TONE_STRONG : TONE_CALM, row->label);
        else
            lines_take(lines, TONE_PLAIN, ++count, text_of(row, draft));
    }
    return count;
}

const Row *form_row(const Form *form, size_t selected)
{
    EACH(row, form)
        if (is_selectable(row) && --selected == 0)
            return row;
    return &form->items[form->count - 1];
}

/* Removes one value of the key, or all of them if `value` is NULL. */
static void remove_value(Config *draft, Key key, const char *value)
{
    Config kept = {0};
    EACH(entry, draft)
        if (entry->key != key || (value != NULL && !text_equal(entry->value, value)))
            config_add(&kept, entry->key, entry->value, entry->origin);
    config_free(draft);
    *draft = kept;
}

static void set_value(Config *draft, Key key, const char *value)
{
    remove_value(draft, key, NULL);
    if (value != NULL)
        config_add(draft, key, value, origin);
}

void form_toggle(const Row *row, Config *draft)
{
    if (row->kind == ROW_RADIO)
        set_value(draft, row->key, row->value);
    else if (row->kind == ROW_CHECKBOX && config_has(draft, row->key, row->value))
        remove_value(draft, row->key, row->value);
    else if (row->kind == ROW_CHECKBOX)
        config_add(draft, row->key, row->value, origin);
}

bool form_takes_path(Key key)
{
    return key != KEY_NAME && key != KEY_ALLOW && key != KEY_SECRETS && key != KEY_MEMORY &&
           key != KEY_PROCESSES;
}

static char *value_for(const Machine *machine, Key key, const char *text, Error *error)
{
    Target target;
    if (key == KEY_ALLOW && target_parse(text, &target))
        return target_format(&target);
    if (key == KEY_ALLOW) {
        fail(error, "%s", _("write a host as example.com, *.example.com or example.com:22"));
        return NULL;
    }
    if (!form_takes_path(key) || key == KEY_BLOCKED)
        return xstrdup(text);
    autofree char *absolute = machine_absolute_path(machine, text, error);
    autofree char *clean = absolute ? path_clean(absolute) : NULL;
    return clean ? machine_portable_path(machine, clean) : NULL;
}

bool form_enter(const Machine *machine, const Row *row, const char *text, Config *draft,
                Error *error)
{
    autofree char *value = *text ? value_for(machine, row->key, text, error) : NULL;
    const char *objection = value ? schema_objection(row->key, value, LAYER_LAUNCHER) : NULL;
    if (objection != NULL || (value == NULL && *text != '\0'))
        return objection != NULL && fail(error, "%s", objection);
    if (row->kind == ROW_FIELD)
        set_value(draft, row->key, value);
    else if (value != NULL && !config_has(draft, row->key, value))
        config_add(draft, row->key, value, origin);
    if (row->key == KEY_ALLOW && value != NULL)
        set_value(draft, KEY_NETWORK_MODE, "filter");
    return true;
}

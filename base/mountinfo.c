#include "base/mountinfo.h"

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

MountInfo mountinfo_parse(const char *text)
{
    autolist lines = list_split(text ? text : "", "\n");
    MountInfo mounts = {0};
    EACH(line, &lines) {
        List fields = list_split(*line, " ");
        EACH(field, &fields)
            unescape(*field);
        if (fields.count > MOUNTINFO_OPTIONS)
            PUSH(&mounts, fields);
        else
            list_free(&fields);
    }
    return mounts;
}

void mountinfo_free(MountInfo *mounts)
{
    EACH(mount, mounts)
        list_free(mount);
    free(mounts->items);
}

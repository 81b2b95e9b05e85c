/*
 * Enough of Seatbelt to say what a profile decides. It fails the test on anything it does
 * not know.
 */
#pragma once

#include "base/list.h"

typedef struct Sbpl Sbpl;

/* What is asked. A filter on something that is left out does not match. */
typedef struct {
    const char *path;
    const char *type;      /* of the vnode, such as "FIFO" */
    const char *name;      /* of a service or a sysctl; or the number of a command */
    const char *target;    /* "self", "same-sandbox" or "others" */
    const char *address;   /* "localhost:80", "example.com:443" */
    const char *extension; /* that the process holds for the path */
    const List *held;      /* further extensions, as CLASS=PATH */
    const char *xpc_name;
} Access;

#define autosbpl AUTO(sbpl_free) Sbpl

/* `parameters` are NAME=VALUE, and must outlive the result. */
Sbpl *sbpl_parse(const char *text, const List *parameters);
void sbpl_free(Sbpl **profile);

/* The name of the error that the call gets, or "". */
const char *sbpl_errno(const Sbpl *profile, const char *operation, Access access);
#define ERRNO(profile, operation, ...) sbpl_errno(profile, operation, (Access){__VA_ARGS__})
bool sbpl_allows(const Sbpl *profile, const char *operation, Access access);
#define ALLOWS(profile, operation, ...) sbpl_allows(profile, operation, (Access){__VA_ARGS__})

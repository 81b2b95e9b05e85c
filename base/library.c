#include "base/library.h"

#include <dlfcn.h>
#include <err.h>

#include "base/alloc.h"

void *library_open(const char *file)
{
    return dlopen(file, RTLD_NOW);
}

AnyFunction *library_find(const char *file, const char *name)
{
    void *library = library_open(file);
    void *address = library ? dlsym(library, name) : NULL;
    if (address == NULL)
        errx(STATUS_FAILURE, "%s", dlerror());
    AnyFunction *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

#include "wrapper/gate/openssl.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "base/alloc.h"

#define QUOTED(text) #text
#define EXPANDED(macro) QUOTED(macro)
#ifdef __APPLE__
#define LIBRARY OPENSSL_FOLDER "/libssl." EXPANDED(OPENSSL_SHLIB_VERSION) ".dylib"
#else
#define LIBRARY "libssl.so." EXPANDED(OPENSSL_SHLIB_VERSION)
#endif

OpenSsl openssl;

#define ROW(name) {#name, offsetof(OpenSsl, name)},
static const struct {
    const char *name;
    size_t offset;
} functions[] = {OPENSSL_FUNCTIONS(ROW)};

const char *openssl_load(void)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    for (size_t i = 0; i < COUNT(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (function == NULL)
            return dlerror();
        memcpy((char *)&openssl + functions[i].offset, &function, sizeof function);
    }
    return NULL;
}

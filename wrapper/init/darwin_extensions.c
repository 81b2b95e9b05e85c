#include "wrapper/init/darwin_extensions.h"

#include <sys/socket.h>

#include "base/darwin_sandbox.h"
#include "base/file.h"
#include "base/process.h"
#include "wrapper/ipc/extension_channel.h"

typedef struct {
    int64_t *items; /* -1 once released */
    size_t count;
} Handles;

static int consume(Handles *handles, const char *token)
{
    const int64_t handle = sandbox_extension_consume(token);
    if (handle < 0)
        return -1;
    PUSH(handles, handle);
    return (int)handles->count - 1;
}

static int release(Handles *handles, size_t number)
{
    if (handles->items == NULL || number >= handles->count || handles->items[number] < 0)
        return 0;
    if (sandbox_extension_release(handles->items[number]) != 0)
        return 1;
    handles->items[number] = -1;
    return 0;
}

static int release_all(Handles *handles)
{
    int left = 0;
    for (size_t i = 0; i < handles->count; i++)
        left += release(handles, i);
    return left;
}

/* An answer that is not a clear no counts as yes, or a revocation could pass unproven. */
static bool is_allowed(const char *operation, const char *path)
{
    return sandbox_check(getpid(), operation, SANDBOX_FILTER_PATH | SANDBOX_CHECK_NO_REPORT,
                         path) != 1;
}

static int probe(const char *path)
{
    autofree char *real = file_real_path(path);
    return (is_allowed("file-read-data", path) ? PROBE_READS : 0) |
           (is_allowed("file-write-data", path) ? PROBE_WRITES : 0) | (real ? PROBE_RESOLVES : 0);
}

static int answer(Handles *handles, const Message *request)
{
    return request->kind == EXTENSION_CONSUME   ? consume(handles, request->text)
           : request->kind == EXTENSION_PROBE   ? probe(request->text)
           : request->kind == EXTENSION_RELEASE ? release(handles, (size_t)request->value)
                                                : release_all(handles);
}

static void *serve(void *context)
{
    const int channel = *(const int *)context;
    Handles handles = {0};
    for (bool is_open = true; is_open;) {
        automessage request;
        is_open = message_receive(channel, &request) &&
                  message_send(channel, request.kind, answer(&handles, &request));
    }
    release_all(&handles);
    free(handles.items);
    shutdown(channel, SHUT_RDWR);
    return NULL;
}

bool extensions_serve(int channel)
{
    static int kept;
    kept = channel;
    pthread_t thread;
    return thread_start(&thread, serve, &kept);
}

#include "wrapper/scope/backend_info.h"

void backend_info_free(BackendInfo *backend)
{
    free(backend->session);
    free(backend->temp);
    free(backend->runtime);
    free(backend->socket);
    free(backend->shared_temp);
    list_free(&backend->more_temp);
    list_free(&backend->kernel_folders);
    list_free(&backend->exposed_sockets);
    free(backend->system_files.items);
    list_free(&backend->variables);
}

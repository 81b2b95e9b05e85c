#include "wrapper/scope/site.h"

#include <stdlib.h>

void site_free(Site *site)
{
    free(site->session);
    free(site->temp);
    free(site->runtime);
    free(site->socket);
    free(site->shared_temp);
    list_free(&site->kernel_folders);
    list_free(&site->exposed_sockets);
    list_free(&site->variables);
}

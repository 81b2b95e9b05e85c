#include "wrapper/scope/domain.h"

#include <libpsl.h>

#include "base/library.h"
#include "base/list.h"

#define PSL_LIBRARY "libpsl.so.5"
#define PSL(name) LIBRARY_FUNCTION(PSL_LIBRARY, name)

/* Strangers have names below these domains, and an installed Public Suffix List may lack them. */
static const char shared_domains[] =
    /* Hosting */
    "amazonaws.com amazoncognito.com on.aws azure.com azure.net windows.net microsoft.com "
    "sharepoint.com google.com googleusercontent.com run.app aliyuncs.com myqcloud.com "
    "oraclecloud.com appdomain.cloud backblazeb2.com wasabisys.com cloudflarestorage.com "
    "digitaloceanspaces.com linodeobjects.com linode.com scw.cloud ovh.net fastly.net akamai.net "
    "b-cdn.net github.dev atlassian.net slack.com sentry.io salesforce.com force.com zendesk.com "
    "okta.com auth0.com jfrog.io supabase.co mongodb.net wordpress.com tumblr.com medium.com "
    "substack.com sourceforge.net replit.app replit.dev repl.co hf.space modal.run railway.app "
    "surge.sh deno.net deno.dev notion.site lovable.app val.run koyeb.app streamlit.app glitch.me "
    "gitbook.io "
    /* Tunnels */
    "ngrok.com ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev devtunnels.ms loca.lt serveo.net "
    "localhost.run lhr.life pinggy.link zrok.io gradio.live "
    /* A name for every address */
    "nip.io sslip.io traefik.me "
    /* Collectors of requests */
    "pipedream.net webhook.site requestcatcher.com beeceptor.com oastify.com burpcollaborator.net "
    "interact.sh oast.fun oast.live oast.me oast.online oast.pro oast.site ";

bool domain_of(const Target *host, Target *domain)
{
    const psl_ctx_t *list = LIBRARY_IS_LOADED(PSL_LIBRARY) ? PSL(psl_builtin)() : NULL;
    const char *name =
        list && !host->is_address ? PSL(psl_registrable_domain)(list, host->name) : NULL;
    if (name == NULL)
        return false;
    /* The list's private part names hosting services, where any domain may be a stranger's. */
    const char *suffix = strchr(name, '.') + 1;
    if (strchr(suffix, '.') != NULL && !PSL(psl_is_public_suffix2)(list, suffix, PSL_TYPE_ICANN))
        return false;
    autolist shared = list_split(shared_domains, " ");
    if (list_has(&shared, name))
        return false;
    autofree char *any = xasprintf("a.%s", name);
    return !PSL(psl_is_public_suffix)(list, any) &&
           target_from_name(name, target_as_rule(host).port, domain);
}

#include "wrapper/cli/session.h"

#include "shellrc/shim.h"
#include "wrapper/cli/agents.h"
#include "wrapper/scope/serial.h"

void session_assemble(Start *start)
{
    agents_add_wrappers(start);
    if (start->invocation->program.count == 0) {
        const ShimStart shim = {start->scope.shell, start->site.session, start->storage.history,
                                start->site.login_shell};
        start->arguments = shim_command(&shim, &start->environment);
        for (const Embedded *file = shim_files; file->name != NULL; file++)
            if (shim_is_for(file, start->scope.shell))
                PUSH(&start->session.files, *file);
    }
    EACH(variable, &start->environment)
        list_take(&start->scope.variables, assignment_name(*variable));
    list_sort(&start->scope.variables);

    autojson *json = scope_to_json(&start->scope);
    char *text = cJSON_PrintUnformatted(json);
    list_take(&start->session_texts, text);
    PUSH(&start->session.files, (Embedded){SESSION_SCOPE, text});
    PUSH(&start->session.files, (Embedded){SESSION_SOCKET_NAME, start->site.socket});
    start->session.site = &start->site;
    start->session.machine = start->invocation->host->machine;
    start->session.binary = start->invocation->host->binary;
}

/* kqueue says that a folder changed, but not which name in it, so git's own message must do. */
#include "wrapper/supervisor/gitwatch.h"

GitWatch *gitwatch_new(struct event_base *loop, const Scope *scope,
                       void (*on_refusal)(void *context), void *context)
{
    (void)loop, (void)scope, (void)on_refusal, (void)context;
    return NULL;
}

void gitwatch_free(GitWatch *watch)
{
    (void)watch;
}

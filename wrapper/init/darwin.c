#include "wrapper/init/confine.h"

#include "wrapper/init/darwin_session.h"

/* sandbox-exec has applied the whole profile before init began. */
bool confine_self(int channel)
{
    (void)channel;
    return true;
}

/* No sandbox has a network of its own here. */
bool confine_serve_sockets(int netns_channel)
{
    (void)netns_channel;
    return false;
}

/* Not kill(-1): a profile that allows signals to the outside would let it hit all the user's. */
bool confine_signal_all(int signal_number)
{
    return session_signal(getpid(), signal_number);
}

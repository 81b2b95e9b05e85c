#include "wrapper/init/confine.h"

#include "wrapper/init/darwin_extensions.h"
#include "wrapper/init/darwin_session.h"
#include "wrapper/ipc/init_channel.h"

/* sandbox-exec has applied the whole profile before init began. */
bool confine_self(int channel)
{
    automessage first;
    return message_receive(channel, &first) && first.kind == TO_INIT_EXTENSIONS &&
           extensions_serve(message_take_descriptor(&first));
}

/* macOS has no network namespaces. */
bool confine_serve_sockets(int netns_channel)
{
    (void)netns_channel;
    return false;
}

/* If the profile allowed signals to the outside, kill(-1) would hit all the user's processes. */
bool confine_signal_all(int signal_number)
{
    return session_signal(getpid(), signal_number);
}

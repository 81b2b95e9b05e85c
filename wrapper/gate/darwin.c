#include "wrapper/gate/confine.h"

/* sandbox-exec has applied seatbelt/parts/gate.sb before the gate began. */
bool confine_gate(void)
{
    return true;
}

/* On macOS no sandbox has a network of its own. */
void confine_add_address(const Address *address)
{
    (void)address;
}

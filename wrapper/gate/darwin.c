#include "wrapper/gate/confine.h"

/* sandbox-exec has applied seatbelt/parts/gate.sb before the gate began. */
bool confine_gate(void)
{
    return true;
}

/* No sandbox has a network of its own here. */
void confine_add_address(const Address *address)
{
    (void)address;
}

/* The gate: a confined process outside the sandbox, and its only way to the network. */
#pragma once

#include <stdbool.h>

int gate_main(bool with_tls);

/* The gate: a confined process outside the sandbox, and its only way to the network. */
#pragma once

int gate_main(void);

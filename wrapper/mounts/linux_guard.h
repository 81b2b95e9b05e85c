/*
 * The guard attaches the sandbox's mounts, changes them on the supervisor's order, and repairs
 * those that get lost. It is a process of its own, so that it can join the sandbox's namespaces and
 * acts even while the supervisor is stopped. If it ends, the supervisor ends the sandbox.
 */
#pragma once

_Noreturn void guard_main(void);

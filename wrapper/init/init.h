/*
 * The first process inside. It gives up the last rights, opens the PTY and leads its session, so
 * that the command is an ordinary job; then it reaps, and passes signals in and stops out.
 */
#pragma once

int init_main(void);

/* Included before the macOS back end when it is compiled on Linux. */
#pragma once

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define _CS_DARWIN_USER_TEMP_DIR 65537

/* Linux's credentials start with the process number. */
#define SOL_LOCAL SOL_SOCKET
#define LOCAL_PEERPID SO_PEERCRED

/* Included before the macOS back end when it is compiled on Linux. */
#pragma once

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define _CS_DARWIN_USER_TEMP_DIR 65537

/* Linux's credentials start with the process number. */
#define SOL_LOCAL SOL_SOCKET
#define LOCAL_PEERPID SO_PEERCRED

/* Like sandbox_check(), in a process that has consumed an extension. Otherwise -1. */
int standin_check_extensions(const char *operation, const char *path);
/* $ROOT, also where that is not set. The program is $ROOT/FOLDER/scopeshelf. */
const char *standin_root(void);

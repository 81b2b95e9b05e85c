/*
 * For a library that few starts need. Loading takes time in each of a sandbox's processes, so on
 * Linux it waits until the first use. On macOS the library is linked.
 */
#pragma once

#include <stdbool.h>

#ifdef __APPLE__
#define LIBRARY_IS_LOADED(file) true
#define LIBRARY_FUNCTION(file, name) name
#else
/* Loads it if need be. */
#define LIBRARY_IS_LOADED(file) (library_open(file) != NULL)
#define LIBRARY_FUNCTION(file, name) ((__typeof__(name) *)library_find(file, #name))
#endif

typedef void AnyFunction(void);

void *library_open(const char *file);
AnyFunction *library_find(const char *file, const char *name);

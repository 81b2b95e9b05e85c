/* Prints a Scope, a project file's change, or JSON. */
#pragma once

#include "banner/page.h"
#include "wrapper/config/json.h"
#include "wrapper/scope/scope.h"
#include "wrapper/store/project.h"

enum {
    MARGIN = 2 /* the indent of a row under its heading */
};

/* Prints the banner that a shell starts with, on standard error. */
void report_banner(const Scope *scope);
/* The warnings that `run` gives too, because nothing later would reveal the harm. */
void report_warnings(const Scope *scope);
/* Prints every rule that matters and where it came from, on standard output. */
void report_scope(const Scope *scope, bool in_full);
/* Says why the project file needs approval, and shows how it differs from what was accepted. */
void report_project_change(const Machine *machine, const Project *project);
void report_json(const cJSON *json);

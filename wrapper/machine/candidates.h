/* A survey collects candidates: the rules that are asked for, with what is at their paths. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/backend_info.h"
#include "wrapper/scope/facts.h"

/* What every part of a survey works from. */
typedef struct {
    const Machine *machine;
    const BackendInfo *backend;
    const Config *config;
    const char *shell;
    const char *workspace; /* absolute; NULL if there is none */
    const char *real_workspace;
    const char *folder;      /* where the command starts */
    const List *environment; /* of the command, less what the project file sets */
    const Patterns *patterns;
    bool read_only_mode;
} Survey;

/* Resolves `path` and adds a candidate like `pattern`. The result is valid until the next one. */
Candidate *candidates_add(Facts *facts, const char *path, Candidate pattern);
/* Marks a restriction whose extent could not be found out, which refuses the start. */
void candidate_mark_unexamined(Candidate *candidate, int error);
/* Has storage_create() make the candidate's folder before the sandbox starts. */
void candidate_mark_to_create(Candidate *candidate);
/* Adds what the links in `folder` and `depth` levels of subfolders lead to. */
void candidates_add_link_targets(Facts *facts, const char *folder, Candidate pattern, int depth);
/* Adds a folder of programs, and in home also the programs that its links lead to. */
void candidates_add_program_folder(const Machine *machine, Facts *facts, const char *path,
                                   Candidate pattern);
/* Repeats each block and protection below the real folder `from` under `to`, where it exists. */
void candidates_repeat_under(Facts *facts, const char *from, const char *to);
/* Whether a layer other than the built-in one blocks the path, or a link on the way to it. */
bool candidates_block_on_request(const Facts *facts, const ResolvedPath *path);
/* Adds `path`, or what matches it if it ends in the pattern `wildcard`. Either may be NULL. */
void paths_add_matching(List *paths, const char *path, const char *wildcard);

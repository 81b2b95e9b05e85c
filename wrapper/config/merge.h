/* Joins the layers into one Config. A preset's entries come before the layer that names it. */
#pragma once

#include "base/error.h"
#include "wrapper/config/config.h"

/* In the order in which they apply. A missing file leaves its layer empty. */
typedef struct {
    Config settings;
    Config launcher;
    Config project;
    Config command_line;
    Config managed;
    Config live; /* borrowed; empty at a start */
} Layers;

/* The result, with the names of what was expanded or passed over. */
typedef struct {
    Config config;
    bool read_only_mode;
    List presets;
    List features;
    List ways_out;       /* enabled features through which a program can leave the sandbox */
    List without_effect; /* features of the other system */
    List dropped;        /* features with credentials, which read-only mode leaves out */
} Merged;

bool merge_layers(const Layers *layers, const char *config_folder, Merged *merged, Error *error);
/* Reads settings.json and the managed policy. */
bool layers_read_shared(Layers *layers, const char *config_folder, Error *error);

void layers_free(Layers *layers);
void merged_free(Merged *merged);

#define MANAGED_FOLDER "/etc/scopeshelf"

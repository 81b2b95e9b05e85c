/* Lays the layers end to end. Presets expand beneath the layer that names them. */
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
    bool read_only_mode; /* read-only mode */
    List presets;
    List features;
    List ways_out;
    List without_effect;
    List dropped;
} Merged;

bool merge_layers(const Layers *layers, const char *config_folder, Merged *merged, Error *error);
/* Reads settings.json and the managed policy. */
bool layers_read_shared(Layers *layers, const char *config_folder, Error *error);

void layers_free(Layers *layers);
void merged_free(Merged *merged);

#define MANAGED_FOLDER "/etc/scopeshelf"

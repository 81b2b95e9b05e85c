/* For `doctor --report`: facts about this machine, and text that is fit to be published. */
#pragma once

#include "wrapper/machine/machine.h"

/* As NAME=VALUE. */
List doctor_facts(const Machine *machine);
/* Writes ~ for home, and takes out passwords in URLs and the values of secret variables. */
void doctor_redact(const Machine *machine, List *lines);

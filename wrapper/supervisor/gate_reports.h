/* What the supervisor does when the gate reports a lookup or a refused connection. */
#pragma once

#include "wrapper/supervisor/offer.h"

typedef struct GateReports GateReports;

/* `gate` is NULL without the filter. */
GateReports *gate_reports_new(const OfferContext *context, GateProcess *gate);
/* Tells of the names that were looked up, and that no connection has followed. */
void gate_reports_tell_lookups(GateReports *reports);
/* A program that starts to listen usually says so. Call this after output, to look for it soon. */
void gate_reports_expect_server(GateReports *reports);
void gate_reports_free(GateReports *reports);

/* Reads every thread of the process into a snapshot. For the daemon thread. */
#pragma once

#include "daemon.h"
#include "snapshot.h"

void survey_take(struct snapshot *snapshot, const struct dump_request *request);

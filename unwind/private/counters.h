/* What capture_counters reports. */
#pragma once

#include "capture.h"

extern struct capture_counters counters;

/* Text and frames as JSON values, for results files and dumps alike. The caller owns each value. */
#pragma once

#include "results.h"

#include <jansson.h>

/* A valid string whatever the bytes. Null gives null, which json_object_set_new leaves out. */
json_t *text_json(const char *bytes);

json_t *results_frame_json(const struct result_frame *frame);

/* Tracks R's objects, for objects.h. */
#pragma once

#include "r_api.h"

void r_object_made(const struct call *call, r_object object);

/* Call it once a forced collection's free nodes are spoiled. */
void r_objects_survey(void);

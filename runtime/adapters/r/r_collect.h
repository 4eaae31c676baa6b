/* Forces R's collections, and spoils what they free. */
#pragma once

#include "r_api.h"

/* Finds the counter behind gctorture. It runs R code. Returns false if there is none. */
bool r_collect_prepare(void);

/* Runs an injection in place of the collection that an allocation could start, or retracts it if R
 * may not collect now. `kept` are the objects which that allocation would protect. */
void r_collect(struct injection injection, const r_object *kept, int count);

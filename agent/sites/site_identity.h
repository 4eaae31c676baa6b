/* Works out which site an allocation belongs to. */
#pragma once

#include "workspace.h"

/* Finds or adds the site for the workspace's frames, which have been captured and walked, and
 * stores its stack if it is new. Returns null if the site is not recorded in this run. */
struct table_site *site_identify(struct workspace *workspace, bool in_scope);

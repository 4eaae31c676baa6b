/* Questions about an object of a write-barrier-protected type and what it refers to. The GVL must
 * be held, and no collection be under way. */
#pragma once

#include "ruby_api.h"

/* Whether any value is such an object, of an extension's type. */
bool ruby_is_protected_owner(ruby_value value);

bool ruby_is_old(ruby_value object);

/* Whether `object` leads to `child` through at most `steps` references, which may be 0. */
bool ruby_leads_to(ruby_value object, ruby_value child, unsigned steps);

/* Whether the owner also holds `child` where libruby has stored it with a barrier: in an instance
 * variable, or in another object that the owner refers to. */
bool ruby_owner_holds_otherwise(ruby_value owner, ruby_value child);

/* Runs a minor collection, and returns whether that did not mark from the owner. */
bool ruby_owner_is_passed_over(ruby_value owner);

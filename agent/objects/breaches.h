/* Records what the checks of an extension and its tests see, in the site table.
 * runtime/adapters/objects.h has the contracts. */
#pragma once

#include "runtime/adapters/objects.h"

void breaches_note_check(void);
void breaches_note_suspicion(uint64_t suspects);
void breaches_record(const struct adapter *adapter, const struct call *call, struct breach breach);
void breaches_record_read(const struct adapter *adapter, const struct call *call);

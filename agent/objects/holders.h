/* Finds what still points to an object that a collection has taken. */
#pragma once

#include "ledger.h"

/* Fills the holder's fields of `lost`, or leaves them 0. It reads every block in the ledger. */
void holders_find(const struct ledger_entry *object, struct table_lost *lost);

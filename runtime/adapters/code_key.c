/* The counters behind code_key.h. */
#include "code_key.h"

_Atomic uint32_t code_key_frees[CODE_KEY_COUNTERS];

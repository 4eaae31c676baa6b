/* Add-ons that use V8's C++ interface directly, as those built on NAN do. */
#pragma once

/* Arranges for their calls to be hooked as they are loaded. Call it before Node starts. */
void node_direct_watch(void);

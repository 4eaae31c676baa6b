/* Hands the process to a debugger, just before an injection. */
#pragma once

/* Under a debugger it is a breakpoint. Otherwise it stops the process and says how to attach. */
void debugger_stop(void);

/* C++'s operator new. */
#pragma once

/* Decides whether the agent stands in front of it in this process. */
void new_hooks_start(void);

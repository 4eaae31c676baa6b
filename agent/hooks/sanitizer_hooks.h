/* What a sanitizer prints, and what it allocates without calling malloc. */
#pragma once

/* For the constructor, after sanitizer_find. */
void sanitizer_hooks_start(void);

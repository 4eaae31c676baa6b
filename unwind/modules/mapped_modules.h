/* The modules of another process or a core, found among its mappings. That needs no loader, so it
 * serves static programs and other libcs too. They are listed once, and count as permanent. */
#pragma once

#include "modules.h"

/* Call it once, with process_maps up to date. */
void mapped_modules_list(void);

/* In ascending order of address; null after the last. */
const struct module *mapped_module(size_t index);

const struct module *mapped_modules_find(uintptr_t address);

/* Fetches the module's .eh_frame and its header, which is put off until they are needed. */
void mapped_module_view_frames(struct module_data *data);

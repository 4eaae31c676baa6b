/* Opens a module's files. One is trusted only if its build id or inode is that of the mapping. */
#pragma once

#include "module.h"

/* Each returns a descriptor for file_close, or -1. */
int module_file_open(const struct module *module);

/* Its separate debug file, by build id or .gnu_debuglink. The module must have a build id. */
int module_file_open_separate(const struct module *module);

/* Puts a function of the agent in front of libc's function of the same name.
 *
 *     WRAP(int, dup2, (int from, int to))
 *     {
 *         return NEXT(dup2)(from, to);
 *     }
 */
#pragma once

#include <dlfcn.h>

/* A constructor looks the function up, since a signal handler or the child of vfork must not.
 * Another library's constructor may need it earlier still. */
#define WRAP(result, name, parameters)                                                             \
    static void *_Atomic next_##name;                                                              \
    __attribute__((constructor(102))) static void find_next_##name(void)                           \
    {                                                                                              \
        next_##name = dlsym(RTLD_NEXT, #name);                                                     \
    }                                                                                              \
    __attribute__((visibility("default"))) result name parameters

#define NEXT(name) ((__typeof__(&(name)))(next_##name ? 0 : (find_next_##name(), 0), next_##name))

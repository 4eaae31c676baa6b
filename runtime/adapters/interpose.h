/* Puts a function of the agent in front of a runtime's or libc's function of the same name.
 *
 *     INTERPOSE(boehm_adapter, void *, GC_malloc, (size_t bytes))
 *     {
 *         if (adapter_is_attached(&boehm_adapter)) ...adapter_allocation(..., THIS_CALL(), bytes)
 *         return REAL(GC_malloc)(bytes);
 *     }
 *
 * The program sees the symbol only while the runtime is loaded, so one that probes for it is not
 * misled. An interposer runs in every mode, and also for a runtime that was declined. Calls that
 * the loader does not bind reach it too if the adapter's `inner_calls` asks for them. */
#pragma once

#include "adapter.h"

struct interposer {
    const struct adapter *adapter; /* null for libc */
    const char *name;
    const void *own;
    void *_Atomic real;
    bool has_detour; /* the function's own address leads to the interposer, and `real` past it */
};

/* The linker marks both ends of the list. */
extern struct interposer *const __start_shake_interposers[] __attribute__((visibility("hidden")));
extern struct interposer *const __stop_shake_interposers[] __attribute__((visibility("hidden")));

#define FOR_EACH_INTERPOSER(entry)                                                                 \
    for (struct interposer *const *(entry) = __start_shake_interposers;                            \
         (entry) < __stop_shake_interposers; (entry)++)

/* The alias is the agent's function even where the program defines the name too. */
#define INTERPOSER_ENTRY(owner, name)                                                              \
    extern const char interposer_own_##name[] __attribute__((visibility("hidden")));               \
    __asm__(".set interposer_own_" #name ", " #name);                                              \
    static struct interposer interposer_##name = {owner, #name, interposer_own_##name, NULL,       \
                                                  false};                                          \
    static struct interposer *const interposer_entry_##name                                        \
        __attribute__((used, section("shake_interposers"))) = &interposer_##name

#define INTERPOSE_FOR(owner, result, name, parameters)                                             \
    __attribute__((visibility("default"), noinline)) result name parameters;                       \
    INTERPOSER_ENTRY(owner, name);                                                                 \
    result name parameters

#define INTERPOSE(adapter, result, name, parameters)                                               \
    INTERPOSE_FOR(&(adapter), result, name, parameters)

/* These are always visible, and REAL is safe in a signal handler and in the child of vfork. */
#define INTERPOSE_LIBC(result, name, parameters) INTERPOSE_FOR(NULL, result, name, parameters)

/* The runtime's own function, also if it arrived through RTLD_LOCAL. */
#define REAL(name) ((__typeof__(&(name)))interposer_real(&interposer_##name))

/* For a statement that uses THIS_CALL() before a tail call of the real function. Where that is a
 * copy in the frame, it has to end first. The real function then sees its true caller, and a
 * collector finds no frame of the hook's. */
#define BEFORE_TAIL_CALL(statement)                                                                \
    do {                                                                                           \
        statement;                                                                                 \
    } while (0)

void *interposer_resolve(struct interposer *interposer);

static inline void *interposer_real(struct interposer *interposer)
{
    void *real = interposer->real;
    return __builtin_expect(real != NULL, 1) ? real : interposer_resolve(interposer);
}

/* Whether `attach` has accepted the runtime. It runs `attach` first if that is due. */
bool adapter_is_attached(const struct adapter *adapter);

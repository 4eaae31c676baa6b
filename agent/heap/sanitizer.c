/* Finds a sanitizer by a function that all of them have. */
#include "sanitizer.h"

#include "agent/sites/blind_spots.h"
#include "runtime/adapters/exports.h"
#include "runtime/adapters/function_span.h"
#include "unwind/patch/detour.h"

enum {
    FUNCTION_ALIGNMENT = 16
};

static const struct module *program; /* if it has the sanitizer */
static bool is_loaded;
static leak_checker *check_leaks;

static void *find_function(const char *name)
{
    void *function = program ? adapter_any_symbol(program, name) : NULL;
    if (!program)
        exports_count_definitions(name, &function);
    return function;
}

/* A program's file is read only if it exports what a sanitizer would. */
void sanitizer_find(void)
{
    const struct module *candidate = adapter_program();
    if (candidate &&
        (adapter_symbol(candidate, "malloc") ||
         adapter_symbol(candidate, "__sanitizer_on_print")) &&
        adapter_any_symbol(candidate, "__sanitizer_set_death_callback"))
        program = candidate;
    is_loaded = find_function("__sanitizer_set_death_callback") != NULL;
    check_leaks = is_loaded ? find_function("__lsan_do_recoverable_leak_check") : NULL;
}

bool sanitizer_is_loaded(void)
{
    return is_loaded;
}

bool sanitizer_is_linked_in(void)
{
    return program != NULL;
}

bool sanitizer_has(const char *function)
{
    return is_loaded && find_function(function);
}

leak_checker *sanitizer_leak_checker(void)
{
    return check_leaks;
}

/* An empty function has room for a jump only with the padding after it. */
bool sanitizer_divert(const char *name, const void *hook, void *_Atomic *original)
{
    struct function_span function = function_span_at((uintptr_t)find_function(name));
    if (!function.start)
        return false;
    if (function.size < FUNCTION_ALIGNMENT && function.start % FUNCTION_ALIGNMENT == 0 &&
        !function_span_at(function.start + FUNCTION_ALIGNMENT - 1).size)
        function.size = FUNCTION_ALIGNMENT;
    struct dynamic_table table = adapter_module_table(program);
    if (detour_make(&table, (struct detour){function.start, function.size, hook, original}))
        return true;
    blind_spots_note(BLIND_SANITIZER, name);
    return false;
}

void sanitizer_divert_to(struct interposer *interposer)
{
    interposer->has_detour = sanitizer_divert(interposer->name, interposer->own, &interposer->real);
}

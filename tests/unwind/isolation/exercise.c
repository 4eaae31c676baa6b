/* What the fuzzers do with whatever CFI they find. */
#include "exercise.h"

#include "unwind/base/memory.h"
#include "unwind/cfi/interpreter.h"

#include <stdlib.h>

enum {
    MOST_FUNCTIONS = 16
};

void *exact_copy(const void *data, size_t size)
{
    void *copy = malloc(size ? size : 1);
    if (!copy)
        abort();
    return size ? memcpy(copy, data, size) : copy;
}

static void step_at(const struct fde *fde, uintptr_t address)
{
    static uintptr_t stack[MIN_PAGE_BYTES];
    static uint8_t page[MIN_PAGE_BYTES];
    struct registers registers = {0};
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers_set(&registers, number, (uintptr_t)&stack[MIN_PAGE_BYTES / 2 + number]);
    struct stack_reader reader = {.page = page};
    interpreter_step(fde,
                     &(struct step){.address = address, .registers = &registers, .stack = &reader});
}

void exercise_fde(const struct fde *fde)
{
    if (!interpreter_start())
        abort();
    const uintptr_t addresses[] = {fde->start, fde->start + (fde->end - fde->start) / 2,
                                   fde->end - 1};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        struct rule rule = interpreter_learn(fde, addresses[i]);
        if (rule_is_simple(rule) &&
            (rule_gap(rule) >= rule_offset(rule) || rule_offset(rule) > INT32_MAX ||
             rule.fp_word > RULE_DEEPEST_FP_WORD))
            abort();
        step_at(fde, addresses[i]);
    }
}

struct starts {
    uintptr_t address[MOST_FUNCTIONS];
    size_t count;
};

static void note_start(void *context, uintptr_t start, uintptr_t end)
{
    struct starts *starts = context;
    if (start >= end)
        abort();
    if (starts->count < MOST_FUNCTIONS)
        starts->address[starts->count++] = start;
}

void exercise_tables(struct elf_tables *tables)
{
    struct starts starts = {0};
    elf_tables_list_code(tables, note_start, &starts);
    for (size_t i = 0; i < starts.count; i++) {
        struct fde fde;
        struct found_symbol symbol;
        if (elf_tables_find_fde(tables, starts.address[i], &fde) == LOOKUP_FOUND)
            exercise_fde(&fde);
        if (elf_tables_find_symbol(tables, starts.address[i], &symbol) && !strlen(symbol.name))
            abort();
    }
}

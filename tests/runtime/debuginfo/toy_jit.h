/* Generates methods that call their argument. Their frames differ in size and have no frame
 * pointer, so only the right CFI leads out of one. Names, sizes and lines vary as a program's do.
 */
#pragma once

#include "toy_machine.h"

struct toy_method {
    char name[96];
    char file[64];
    uint32_t call_line;
    unsigned char *code;
    size_t size;
    size_t call_offset;
    uint32_t frame_size;
    uint64_t id;
};

/* Lays out `count` methods one after another, and maps their code. Aborts on failure. */
struct toy_method *toy_compile(size_t count);

void toy_describe(const struct toy_method *method, struct shake_debuginfo *info);

/* Registers the method alone, and sets its id. Aborts on failure. */
void toy_register(struct toy_method *method, unsigned flags);

static inline void toy_run(const struct toy_method *method, void (*callee)(void))
{
    ((void (*)(void (*)(void)))method->code)(callee);
    __asm__ volatile("" ::: "memory"); /* no tail call: the caller stays on the stack */
}

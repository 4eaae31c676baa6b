/* A stopped thread's registers, in the form that ptrace and core files share.
 *
 * The kernel has forgotten any system call by then, and NT_ARM_SYSTEM_CALL says -1. Only the code
 * shows one: the thread is rewound to its instruction, or stands after it with EINTR. */
#include "unwind/space/kernel_registers.h"

#include "thread_descriptor.h"

#include <elf.h>
#include <errno.h>

/* The descriptor ends at the thread pointer, and has a little under 2 KiB. */
enum {
    SMALLEST_DESCRIPTOR = 1 << 10,
    LARGEST_DESCRIPTOR = 4 << 10,
};

const uint16_t kernel_registers_machine = EM_AARCH64;
const unsigned kernel_registers_thread_note = NT_ARM_TLS;

void kernel_registers_read(const struct user_regs_struct *saved, struct thread_view *view)
{
    _Static_assert(offsetof(struct user_regs_struct, pc) == REGISTER_PC * sizeof(uintptr_t),
                   "they lie in DWARF's order");
    memcpy(view->registers.value, saved, sizeof view->registers.value);
    view->registers.known = REGISTERS_ALL;
}

static uintptr_t descriptor_below(struct space *space, uintptr_t pointer)
{
    for (size_t size = SMALLEST_DESCRIPTOR; size <= LARGEST_DESCRIPTOR && size < pointer;
         size += DESCRIPTOR_ALIGNMENT)
        if (thread_descriptor_is_at(space, pointer - size))
            return pointer - size;
    return 0;
}

static bool is_call(struct space *space, uintptr_t address)
{
    uint32_t instruction;
    return space->read(space, &instruction, address, sizeof instruction) &&
           instruction == CALL_INSTRUCTION;
}

void kernel_registers_complete(struct space *space, struct thread_view *view)
{
    view->thread_pointer = descriptor_below(space, view->thread_pointer);

    uintptr_t *value = view->registers.value, pc = value[REGISTER_PC];
    bool has_failed = value[0] == -(uintptr_t)EINTR && is_call(space, pc - CALL_INSTRUCTION_BYTES);
    view->is_blocked = has_failed || is_call(space, pc);
    view->call = call_from_registers(&view->registers, (int)value[REGISTER_OF_CALL_NUMBER],
                                     has_failed ? pc : pc + CALL_INSTRUCTION_BYTES);
    if (has_failed) {
        view->call.arguments[0] = 0;
        value[REGISTER_PC] = call_shown_pc(&view->call);
    }
}

bool kernel_registers_show_failure(const struct user_regs_struct *saved)
{
    return -saved->regs[0] == EINTR;
}

/* The number of a failed system call, from code as the assembler encodes it. */
#include "unit.h"

#include "lost_register.h"
#include "unwind/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* Defines `name` as the address after the instructions, which are never run. */
#define AFTER(name, instructions)                                                                  \
    extern const char *const name;                                                                 \
    __asm__(".pushsection .data; .fill 64, 1, 0x90;" instructions "; 1: .balign 8;" #name          \
            ": .quad 1b; .popsection")

AFTER(constant, "mov $7, %eax; mov %rbx, %rdi");
AFTER(zero, "xor %eax, %eax");
AFTER(from_register, "mov %rdi, %rax");
AFTER(from_stack, "mov 16(%rsp), %rax");
AFTER(from_frame, "mov 16(%rbp), %rax");
AFTER(overwritten, "mov 16(%rsp), %rax; mov %rbx, %rax");
AFTER(stack_moved, "mov 16(%rsp), %rax; sub $8, %rsp");

/* glibc's __syscall_cancel_arch, and its caller with and without a frame pointer. */
AFTER(cancellable, "mov %rdi, %r11; mov %rsi, %rax; mov %rdx, %rdi; mov %rcx, %rsi; mov %r8, %rdx;"
                   "mov %r9, %r10; mov 8(%rsp), %r8; mov 16(%rsp), %r9; mov %r11, 8(%rsp)");
AFTER(caller, "push %r8; mov 32(%rsp), %rsi; mov %rdx, %r8; mov %r11, %rdi; call .");
AFTER(caller_that_pushes_late,
      "mov 16(%rsp), %rsi; push %r9; lea 776(%rbx), %r11; push %rax; mov %r11, %rdi; call .");
AFTER(caller_with_frame, "mov 16(%rbp), %rsi; push %r9; push %r8; call .");
AFTER(caller_that_overwrites, "mov 32(%rsp), %rsi; mov %rcx, %rsi; call .");

enum {
    STACK_WORDS = 64,
    FRAME_WORD = 20,
    FIRST_VALUE = 1000,
};

/* Returns the index of the stack word that was taken for the number, or CALL_UNKNOWN. */
static long word_taken(const char *instruction, const char *return_address)
{
    static uintptr_t room[2 * STACK_WORDS]; /* damaged code can name a word below the stack */
    uintptr_t *stack = room + STACK_WORDS;
    stack[0] = (uintptr_t)return_address;
    for (size_t i = 1; i < STACK_WORDS; i++)
        stack[i] = FIRST_VALUE + i;
    long number =
        call_number_find((uintptr_t)instruction, (uintptr_t)stack, (uintptr_t)&stack[FRAME_WORD]);
    return number == CALL_UNKNOWN ? number : number - FIRST_VALUE;
}

static void a_constant_is_read_from_the_code(void **state)
{
    assert_int_equal(call_number_find((uintptr_t)constant, 0, 0), SYS_poll);
    assert_int_equal(call_number_find((uintptr_t)zero, 0, 0), SYS_read);
}

static void an_argument_is_read_from_the_stack(void **state)
{
    assert_int_equal(word_taken(from_stack, NULL), 2);
    assert_int_equal(word_taken(from_frame, NULL), FRAME_WORD + 2);
}

static void a_cancellable_call_has_it_from_its_caller(void **state)
{
    assert_int_equal(word_taken(cancellable, caller), 5);
    assert_int_equal(word_taken(cancellable, caller_that_pushes_late), 5);
    assert_int_equal(word_taken(cancellable, caller_with_frame), FRAME_WORD + 2);
}

static void nothing_is_guessed(void **state)
{
    assert_int_equal(word_taken(from_register, NULL), CALL_UNKNOWN);
    assert_int_equal(word_taken(overwritten, NULL), CALL_UNKNOWN);
    assert_int_equal(word_taken(stack_moved, NULL), CALL_UNKNOWN);
    assert_int_equal(word_taken(cancellable, caller_that_overwrites), CALL_UNKNOWN);
    assert_int_equal(word_taken(cancellable, NULL), CALL_UNKNOWN);
    assert_int_equal(call_number_find((uintptr_t)from_stack, 0, 0), CALL_UNKNOWN);
}

static void damaged_code_at_the_start_of_a_mapping_does_no_harm(void **state)
{
    const char *samples[] = {constant, from_stack, cancellable, caller_that_pushes_late};
    char *pages = memory_map(2 * page_bytes()), *start = pages + page_bytes();
    assert_int_equal(mprotect(pages, page_bytes(), PROT_NONE), 0);
    memcpy(start, from_stack - 5, 5);
    assert_int_equal(word_taken(start + 5, NULL), 2);

    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + (size_t)rand_r(&seed) % 64;
        memcpy(start, samples[rand_r(&seed) % 4] - size, size);
        start[(size_t)rand_r(&seed) % size] = (char)rand_r(&seed);
        assert_true(word_taken(start + size, NULL) <= UINT16_MAX);
        assert_true(word_taken(cancellable, start + size) <= UINT16_MAX);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_is_read_from_the_code),
        cmocka_unit_test(an_argument_is_read_from_the_stack),
        cmocka_unit_test(a_cancellable_call_has_it_from_its_caller),
        cmocka_unit_test(nothing_is_guessed),
        cmocka_unit_test(damaged_code_at_the_start_of_a_mapping_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The layouts of vm_core.h, method.h and iseq.c that Ruby 3.1 to 4.0 have in common. */
#include "ruby_stack.h"

#include "ruby_data.h"
#include "ruby_methods.h"
#include "runtime/adapters/thunks.h"

#include <pthread.h>

/* Offsets in bytes. */
enum {
    DATA_POINTER = 32, /* RTypedData.data */
    STRING_LENGTH = 16,
    STRING_BYTES = 24, /* or a pointer to them */
    ARRAY_EMBEDDED_ITEMS = 16,
    ARRAY_ITEMS = 32,
    THREAD_NEXT = 0, /* rb_thread_t.lt_node */
    CONTEXT_STACK = 0,
    CONTEXT_STACK_WORDS = 8,
    CONTEXT_FRAME = 16,
    ISEQ_BODY = 16,
    BODY_CODE_WORDS = 4,
    BODY_CODE = 8,
    BODY_PATH = 64,
    BODY_LABEL = 80,
    METHOD_DEFINITION = 16,
    DEFINITION_FUNCTION = 8,
    DEFINITION_NAME = 32,
};

/* An object's flags. */
enum {
    STRING_NOT_EMBEDDED = 1 << 13,
    STRING_LENGTH_SHIFT = 14,
    STRING_LENGTH_MASK = 0x1f,
    ARRAY_EMBEDDED = 1 << 13,
};

/* The flags of a frame's environment. */
enum {
    FRAME_KIND_MASK = 0x7fff0001,
    FRAME_KIND_C_METHOD = 0x55550001,
    FRAME_FINISHES = 0x20,
};

/* Bounds the walk of a list that another thread is changing. */
enum {
    MAX_THREADS = 1 << 16
};

struct control_frame {
    uintptr_t pc, sp, iseq, self, environment;
};

/* One entry per run of instructions from the same line. */
struct line_table {
    uintptr_t entries, positions;
    uint32_t count;
    uintptr_t ranks;
};

/* `ranks` tells how many entries start at or before a position: in 7-bit numbers for the first 54
 * positions, then in blocks of one bit per position. */
enum {
    LINE_ENTRY_BYTES = 12,
    DIRECT_RANKS = 54,
    RANKS_PER_WORD = 9,
    DIRECT_RANK_BITS = 7,
    BLOCK_WORDS = 8,
    WORD_BITS = 64,
};

struct rank_block {
    uint32_t before;
    uint64_t word_ranks;
    uint64_t starts[BLOCK_WORDS];
};

static uintptr_t thread_list; /* the head of a ring, inside the main Ractor */

static struct runtime_text text_of(enum access access, ruby_value string)
{
    uintptr_t flags = runtime_field(access, string, 0);
    if ((flags & RUBY_TYPE_MASK) != RUBY_TYPE_STRING)
        return (struct runtime_text){0};
    size_t length = runtime_field(access, string, STRING_LENGTH);
    if (flags & STRING_NOT_EMBEDDED)
        return (struct runtime_text){runtime_field(access, string, STRING_BYTES), length};
    if (ruby.layout->string_length_in_flags)
        return (struct runtime_text){string + STRING_LENGTH,
                                     flags >> STRING_LENGTH_SHIFT & STRING_LENGTH_MASK};
    return (struct runtime_text){string + STRING_BYTES, length};
}

/* A path is a string, or an array of it and its real path. */
static struct runtime_text path_of(enum access access, ruby_value path)
{
    uintptr_t flags = runtime_field(access, path, 0);
    if ((flags & RUBY_TYPE_MASK) != RUBY_TYPE_ARRAY)
        return text_of(access, path);
    uintptr_t items = flags & ARRAY_EMBEDDED ? path + ARRAY_EMBEDDED_ITEMS
                                             : runtime_field(access, path, ARRAY_ITEMS);
    return text_of(access, runtime_field(access, items, 0));
}

static uint32_t rank_of(enum access access, uintptr_t ranks, size_t position)
{
    if (position < DIRECT_RANKS) {
        uint64_t word = runtime_field(access, ranks, position / RANKS_PER_WORD * sizeof word);
        word >>= position % RANKS_PER_WORD * DIRECT_RANK_BITS;
        return word & ((1 << DIRECT_RANK_BITS) - 1);
    }
    size_t bit = position - DIRECT_RANKS, word = bit / WORD_BITS;
    struct rank_block block;
    uintptr_t blocks = ranks + DIRECT_RANKS / RANKS_PER_WORD * sizeof(uint64_t);
    if (!runtime_read(access, &block, blocks + word / BLOCK_WORDS * sizeof block, sizeof block))
        return 0;
    block.starts[word % BLOCK_WORDS] <<= WORD_BITS - 1 - bit % WORD_BITS;
    uint32_t rank = block.before;
    for (size_t i = 0; i <= word % BLOCK_WORDS; i++)
        rank += (uint32_t)__builtin_popcountll(block.starts[i]);
    return rank;
}

static uint32_t line_at(enum access access, uintptr_t body, size_t position)
{
    struct line_table table;
    if (!runtime_read(access, &table, body + ruby.layout->body_lines, sizeof table) ||
        table.count == 0)
        return 0;
    uint32_t rank = table.count == 1 ? 1 : rank_of(access, table.ranks, position);
    if (rank == 0 || rank > table.count)
        return 0;
    int32_t line = (int32_t)runtime_int_field(access, table.entries, (rank - 1) * LINE_ENTRY_BYTES);
    return line > 0 ? (uint32_t)line : 0; /* eval accepts any first line */
}

static bool read_ruby_method(enum access access, const struct control_frame *control,
                             struct ruby_frame *frame)
{
    uintptr_t body = runtime_field(access, control->iseq, ISEQ_BODY);
    uintptr_t code = runtime_field(access, body, BODY_CODE);
    size_t position = (control->pc - code) / sizeof(ruby_value);
    if (!code || position > runtime_int_field(access, body, BODY_CODE_WORDS))
        return false;
    frame->label = text_of(access, runtime_field(access, body, BODY_LABEL));
    frame->path = path_of(access, runtime_field(access, body, BODY_PATH));
    /* The pc is past its instruction. */
    frame->line = line_at(access, body, position ? position - 1 : 0);
    frame->code = runtime_field(access, code, 0);
    return true;
}

static void read_c_method(enum access access, uintptr_t environment, struct ruby_frame *frame)
{
    uintptr_t method = runtime_field(access, environment - 2 * sizeof(ruby_value), 0);
    uintptr_t definition = runtime_field(access, method, METHOD_DEFINITION);
    const char *name = ruby_method_name(runtime_field(access, definition, DEFINITION_NAME));
    frame->label = (struct runtime_text){(uintptr_t)name, name ? strlen(name) : 0};
    frame->code = thunk_unwrap(runtime_field(access, definition, DEFINITION_FUNCTION));
    frame->is_c_method = true;
}

uintptr_t ruby_stack_next(struct ruby_stack *stack, struct ruby_frame *frame)
{
    while (stack->next < stack->end) {
        uintptr_t address = stack->next;
        stack->next += ruby.layout->control_frame_bytes;
        struct control_frame control;
        if (!runtime_read(stack->access, &control, address, sizeof control))
            return 0;
        uintptr_t flags = runtime_field(stack->access, control.environment, 0);
        *frame = (struct ruby_frame){.ends_interpreter = flags & FRAME_FINISHES};
        if ((flags & FRAME_KIND_MASK) == FRAME_KIND_C_METHOD) {
            read_c_method(stack->access, control.environment, frame);
            return address;
        }
        if (control.pc && read_ruby_method(stack->access, &control, frame))
            return address;
    }
    return 0;
}

/* Control frames grow down from the end of the VM's stack. The outermost one is a dummy. */
static struct ruby_stack stack_of(enum access access, uintptr_t thread)
{
    uintptr_t context = runtime_field(access, thread, ruby.layout->thread_context);
    uintptr_t start = runtime_field(access, context, CONTEXT_STACK);
    uintptr_t next = runtime_field(access, context, CONTEXT_FRAME);
    if (!start || next < start)
        return (struct ruby_stack){0};
    uintptr_t end =
        start + runtime_field(access, context, CONTEXT_STACK_WORDS) * sizeof(ruby_value);
    return (struct ruby_stack){next, end - ruby.layout->control_frame_bytes, access};
}

static uintptr_t pthread_of(uintptr_t thread)
{
    size_t offset = ruby.layout->thread_native;
    uintptr_t native = offset ? runtime_field(ACCESS_CHECKED, thread, offset) : thread;
    return runtime_field(ACCESS_CHECKED, native, ruby.layout->native_pthread);
}

static uintptr_t calling_thread(void)
{
    return runtime_field(ACCESS_DIRECT, ruby.rb_thread_current(), DATA_POINTER);
}

bool ruby_threads_find(void)
{
    uintptr_t thread = calling_thread();
    uintptr_t head = runtime_field(ACCESS_CHECKED, thread, THREAD_NEXT);
    if (pthread_of(thread) != pthread_self() || runtime_field(ACCESS_CHECKED, head, 0) != thread)
        return false;
    thread_list = head;
    return true;
}

struct ruby_stack ruby_stack_of_caller(void)
{
    return stack_of(ACCESS_DIRECT, calling_thread());
}

struct ruby_stack ruby_stack_of_thread(uintptr_t thread_pointer)
{
    uintptr_t thread = thread_list;
    for (size_t seen = 0; thread_pointer && seen < MAX_THREADS; seen++) {
        thread = runtime_field(ACCESS_CHECKED, thread, THREAD_NEXT);
        if (!thread || thread == thread_list)
            break;
        if (pthread_of(thread) == thread_pointer)
            return stack_of(ACCESS_CHECKED, thread);
    }
    return (struct ruby_stack){0};
}

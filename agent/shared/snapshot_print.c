/* Prints a snapshot in the form of Android's dumps. */
#include "snapshot_print.h"

#include <string.h>

enum {
    ADDRESS_DIGITS = 16,
    SECONDS_PER_DAY = 24 * 60 * 60,
    LAST_YEAR = 9999,
};

/* Whether U+0080 to U+009F starts here, which terminals obey as they do an escape. */
static bool starts_c1_control(const char *bytes)
{
    return (unsigned char)bytes[0] == 0xc2 && ((unsigned char)bytes[1] & 0xe0) == 0x80;
}

/* The program chose these bytes. They must not break a line or steer the terminal. */
static void add_escaped(struct buffer *text, const char *bytes, bool quoted)
{
    const char *plain = bytes;
    while (!quoted && (unsigned char)(*bytes - ' ') < 0x7f - ' ')
        bytes++;
    for (bool in_c1_control = false; *bytes; bytes++) {
        unsigned char byte = (unsigned char)*bytes;
        bool is_control = byte < ' ' || byte == 0x7f || in_c1_control;
        in_c1_control = starts_c1_control(bytes);
        if (!is_control && !in_c1_control && !(quoted && (byte == '"' || byte == '\\')))
            continue;
        buffer_add(text, plain, (size_t)(bytes - plain));
        buffer_add_text(text, "\\x");
        buffer_add_hex(text, byte, 2);
        plain = bytes + 1;
    }
    buffer_add(text, plain, (size_t)(bytes - plain));
}

static void add_field(struct buffer *text, const char *before, const char *value, const char *after)
{
    if (!*value)
        return;
    buffer_add_text(text, before);
    add_escaped(text, value, false);
    buffer_add_text(text, after);
}

static void add_number(struct buffer *text, const char *before, uint64_t number, unsigned width)
{
    buffer_add_text(text, before);
    buffer_add_decimal(text, number, width);
}

static unsigned days_in_month(unsigned year, unsigned month)
{
    static const unsigned char days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month] + (unsigned)(month == 1 && leap);
}

/* In UTC, by hand: even gmtime_r takes libc's time zone lock. */
static void add_time(struct buffer *text, uint64_t time)
{
    uint64_t day = time / SECONDS_PER_DAY, second = time % SECONDS_PER_DAY;
    unsigned year = 1970, month = 0;
    while (year < LAST_YEAR && day >= days_in_month(year, month)) {
        day -= days_in_month(year, month);
        month = (month + 1) % 12;
        year += month == 0;
    }
    add_number(text, "", year, 4);
    add_number(text, "-", month + 1, 2);
    add_number(text, "-", day + 1, 2);
    add_number(text, " ", second / 3600, 2);
    add_number(text, ":", second / 60 % 60, 2);
    add_number(text, ":", second % 60, 2);
}

static void add_name(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                     struct buffer *text)
{
    buffer_add_text(text, "\"");
    add_escaped(text, snapshot_text(snapshot, thread->managed_name ?: thread->name), true);
    buffer_add_text(text, "\"");
}

static void add_position(const struct snapshot *snapshot, const struct snapshot_frame *frame,
                         struct buffer *text)
{
    add_escaped(text, snapshot_text(snapshot, frame->file), false);
    if (frame->line)
        add_number(text, ":", frame->line, 1);
}

static void print_managed_frame(const struct snapshot *snapshot, const struct snapshot_frame *frame,
                                struct buffer *text)
{
    add_field(text, "  at ", frame->function ? snapshot_text(snapshot, frame->function) : "?", "");
    if (frame->file) {
        buffer_add_text(text, " (");
        add_position(snapshot, frame, text);
        buffer_add_text(text, ")");
    }
    buffer_add_text(text, "\n");
}

void snapshot_print_function(const struct snapshot *snapshot, const struct snapshot_frame *frame,
                             struct buffer *text)
{
    if (frame->symbol) {
        add_field(text, " (", snapshot_text(snapshot, frame->symbol), "");
        if (frame->symbol_offset)
            add_number(text, "+", frame->symbol_offset, 1);
        buffer_add_text(text, ")");
    } else {
        add_field(text, " (", snapshot_text(snapshot, frame->function), ")");
    }
    if (frame->file) {
        buffer_add_text(text, " ");
        add_position(snapshot, frame, text);
    }
    if (frame->flags & FRAME_INLINED)
        buffer_add_text(text, " [inlined]");
}

static void print_native_frame(const struct snapshot *snapshot, const struct snapshot_frame *frame,
                               size_t number, struct buffer *text)
{
    const char *path = snapshot_text(snapshot, snapshot_module(snapshot, frame->module).path);
    add_number(text, "  native: #", number, 2);
    buffer_add_text(text, " pc ");
    buffer_add_hex(text, frame->address, ADDRESS_DIGITS);
    add_field(text, "  ", frame->flags & FRAME_GENERATED ? "[generated]" : path, "");
    snapshot_print_function(snapshot, frame, text);
    if (frame->flags & FRAME_GUESSED)
        buffer_add_text(text, " [guessed]");
    if (frame->flags & FRAME_EXACT_PC && number > 0)
        buffer_add_text(text, " [exact]");
    buffer_add_text(text, "\n");
}

static void print_wait(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                       const struct snapshot_stack *stack, struct buffer *text)
{
    const struct snapshot_thread *owner = snapshot_awaited(snapshot, thread);
    buffer_add_text(text, "  - waiting to lock <0x");
    buffer_add_hex(text, stack->lock, 1);
    add_field(text, "> (", snapshot_text(snapshot, stack->lock_kind), ")");
    if (owner || stack->owner)
        add_number(text, " held by thread ", (uint32_t)(owner ? owner->tid : stack->owner), 1);
    if (owner) {
        buffer_add_text(text, " ");
        add_name(snapshot, owner, text);
    } else {
        buffer_add_text(text, stack->owner           ? ", which has ended or is in another process"
                              : stack->owner_pointer ? " held by a thread that has ended"
                                                     : ", which names no owner");
    }
    buffer_add_text(text, "\n");
}

/* `modules` is a list of references without repeats. */
static void note_module(struct buffer *modules, snapshot_ref module)
{
    for (size_t i = 0; i < modules->size / sizeof module; i++)
        if (((const snapshot_ref *)modules->bytes)[i] == module)
            return;
    buffer_add(modules, &module, sizeof module);
}

static void print_stack(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                        struct buffer *modules, struct buffer *text)
{
    struct snapshot_stack stack = snapshot_stack(snapshot, thread->stack);
    add_field(text, "  - holding ", snapshot_text(snapshot, stack.global_lock), "\n");
    if (stack.lock_kind)
        print_wait(snapshot, thread, &stack, text);

    size_t depth, number = 0;
    const snapshot_ref *frames = snapshot_frames(snapshot, stack.frames, &depth);
    for (size_t i = 0; i < depth; i++) {
        struct snapshot_frame frame = snapshot_frame(snapshot, frames[i]);
        if (frame.flags & FRAME_MANAGED) {
            print_managed_frame(snapshot, &frame, text);
        } else if (!(frame.flags & FRAME_HIDDEN)) {
            print_native_frame(snapshot, &frame, number, text);
            note_module(modules, frame.flags & FRAME_GENERATED ? 0 : frame.module);
        }
        number += !(frame.flags & (FRAME_MANAGED | FRAME_INLINED));
    }

    const char *end = snapshot_text(snapshot, stack.end);
    if (strcmp(end, "complete") != 0)
        add_field(text, "  (the walk stopped here: ", end, ")\n");
    add_field(text, depth ? "  (could not be read in full: " : "  (could not be read: ",
              snapshot_text(snapshot, stack.obstacle), ")\n");
}

static void print_thread(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                         struct buffer *text)
{
    add_name(snapshot, thread, text);
    add_number(text, " tid=", (uint32_t)thread->tid, 1);
    add_field(text, " state=", (char[]){(char)thread->state, '\0'}, "");
    buffer_add_text(text, "\n");
}

/* Threads with one stack stand together above it, where the first of them would. */
static void print_groups(const struct snapshot *snapshot, struct buffer *modules,
                         struct buffer *text)
{
    const struct snapshot_thread *threads = snapshot_threads(snapshot);
    size_t count = snapshot_thread_count(snapshot);
    size_t head_count = snapshot->pool.size / sizeof(snapshot_ref) + 1;

    /* Threads with the same stack are linked into a list, by 1 + their index. Each offset in the
     * pool that a stack could have gets a head. */
    struct buffer links = {0};
    uint32_t *next = buffer_extend(&links, (count + head_count) * sizeof *next);
    if (!next) {
        text->failed = true;
        return;
    }
    uint32_t *heads = next + count;
    for (size_t i = count; i-- > 0;) {
        uint32_t *head = &heads[threads[i].stack / sizeof(snapshot_ref) % head_count];
        next[i] = *head;
        *head = (uint32_t)i + 1;
    }
    for (size_t i = 0; i < count; i++) {
        if (heads[threads[i].stack / sizeof(snapshot_ref) % head_count] != i + 1)
            continue;
        for (size_t member = i + 1; member; member = next[member - 1])
            print_thread(snapshot, &threads[member - 1], text);
        print_stack(snapshot, &threads[i], modules, text);
        buffer_add_text(text, "\n");
    }
    buffer_free(&links);
}

static void print_cycle(const struct snapshot *snapshot, const struct snapshot_thread *first,
                        struct buffer *text)
{
    const struct snapshot_thread *thread = first;
    size_t count = snapshot_thread_count(snapshot);
    for (size_t step = 0; thread && step <= count; step++) {
        const char *joint = step == 1 ? " waits for thread " : ", which waits for thread ";
        add_number(text, step ? joint : "Found a deadlock: thread ", (uint32_t)thread->tid, 1);
        buffer_add_text(text, " ");
        add_name(snapshot, thread, text);
        thread = step && thread == first ? NULL : snapshot_awaited(snapshot, thread);
    }
    buffer_add_text(text, "\n\n");
}

/* Cycles are numbered in the order of their first threads. */
static void print_deadlocks(const struct snapshot *snapshot, struct buffer *text)
{
    uint32_t printed = 0;
    for (size_t i = 0; i < snapshot_thread_count(snapshot); i++) {
        const struct snapshot_thread *thread = &snapshot_threads(snapshot)[i];
        if (thread->deadlock == printed + 1) {
            print_cycle(snapshot, thread, text);
            printed++;
        }
    }
}

void snapshot_print_build_id(const struct file_identity *file, struct buffer *text)
{
    for (size_t i = 0; i < file->build_id_size; i++)
        buffer_add_hex(text, file->build_id[i], 2);
}

/* `stackshake symbolize` finds the debug files by these. */
static void print_build_ids(const struct snapshot *snapshot, const struct buffer *modules,
                            struct buffer *text)
{
    size_t before = text->size;
    for (size_t i = 0; i < modules->size / sizeof(snapshot_ref); i++) {
        struct snapshot_module module =
            snapshot_module(snapshot, ((const snapshot_ref *)modules->bytes)[i]);
        if (!module.file.build_id_size || !module.path)
            continue;
        buffer_add_text(text, "Build id ");
        snapshot_print_build_id(&module.file, text);
        add_field(text, "  ", snapshot_text(snapshot, module.path), "");
        buffer_add_text(text, "\n");
    }
    if (text->size > before)
        buffer_add_text(text, "\n");
}

void snapshot_print_crash(const struct crash_note *crash, struct buffer *text)
{
    add_number(text, "Fatal signal ", (unsigned)crash->signal, 1);
    add_field(text, " (SIG", sigabbrev_np(crash->signal) ?: "", ")");
    add_number(text, " in thread ", (uint32_t)crash->tid, 1);
    if (crash->is_fault) {
        buffer_add_text(text, ", fault address 0x");
        buffer_add_hex(text, crash->fault_address, 1);
    }
    buffer_add_text(text, ".");
}

static void print_remark(const char *remark, struct buffer *text)
{
    struct buffer lines = {0};
    buffer_add_text(&lines, remark);
    for (char *rest = lines.bytes, *line; (line = strsep(&rest, "\n"));)
        add_field(text, "", line, "\n");
    buffer_free(&lines);
}

void snapshot_print(const struct snapshot *snapshot, struct buffer *text)
{
    const struct snapshot_header *header = &snapshot->header;
    add_number(text, "\n----- pid ", (uint32_t)header->pid, 1);
    buffer_add_text(text, " at ");
    add_time(text, header->time);
    buffer_add_text(text, " -----\n");
    add_field(text, "Cmd line: ", snapshot_text(snapshot, header->command_line), "\n");
    print_remark(snapshot_text(snapshot, header->remark), text);
    buffer_add_text(text, "\n");
    struct buffer modules = {0};
    print_groups(snapshot, &modules, text);
    print_build_ids(snapshot, &modules, text);
    buffer_free(&modules);
    print_deadlocks(snapshot, text);
    add_number(text, "----- end ", (uint32_t)header->pid, 1);
    buffer_add_text(text, " -----\n");
}

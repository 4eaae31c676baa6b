/* Makes managed frames of the dex pcs in a native stack. */
#include "dex_adapter.h"

#include "runtime/dex/live/dex_namer.h"
#include "unwind/base/memory.h"
#include "unwind/base/system_call.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

static const struct shake_mapping *mapping;

/* One dex pc gives several frames where calls were inlined. With the pc, this picks one. */
union frame_choice {
    struct {
        uint32_t index;
        uint32_t carry; /* as it was before that pc */
    };
    intptr_t position;
};

/* What a visitor of source frames fills, and the native frame that is being named. */
struct listing {
    void *out; /* managed frames, dumped frames or one name */
    size_t count, max;
    uintptr_t dex_pc, sp;
    union frame_choice choice;
};

void dex_adapter_load_mapping(const char *path)
{
    long file =
        path ? system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return;
    struct stat status = {0};
    system_call(SYS_fstat, file, &status);
    long text = system_call(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    system_call(SYS_close, file);
    if (text < 0)
        return;
    mapping = shake_mapping_parse((const char *)text, (size_t)status.st_size, NULL);
    memory_unmap((void *)text, (size_t)status.st_size);
}

/* As on Android, an interpreted frame stands between the interpreter's and its caller's. */
static size_t list_frames(struct native_stack stack, struct listing listing,
                          void (*add)(void *listing, const struct shake_source_frame *frame))
{
    struct dex_namer namer = {.mapping = mapping, .visit = add, .context = &listing};
    for (size_t i = 0; i < stack.depth && listing.count < listing.max; i++) {
        listing.dex_pc = stack.frames[i].dex_pc;
        if (!listing.dex_pc)
            continue;
        listing.sp = stack.frames[i + (i + 1 < stack.depth)].sp;
        listing.choice = (union frame_choice){.carry = namer.carry};
        dex_namer_visit(&namer, listing.dex_pc);
    }
    dex_namer_end(&namer);
    return listing.count;
}

static uint64_t mix_text(uint64_t key, const char *text)
{
    return text ? XXH64(text, strlen(text), key) : key;
}

/* The key is made of the text, because another file may come to lie at the same address. */
static void add_key(void *context, const struct shake_source_frame *frame)
{
    struct listing *listing = context;
    struct managed_frame *frames = listing->out;
    if (listing->count == listing->max)
        return;
    frames[listing->count++] = (struct managed_frame){
        .key = mix_text(mix_text(mix_text(frame->line, frame->class_name), frame->method),
                        frame->file),
        .sp = listing->sp,
        .code = (const void *)listing->dex_pc,
        .position = listing->choice.position,
    };
    listing->choice.index++;
}

size_t dex_adapter_walk(struct native_stack stack, struct managed_frame *frames, size_t max)
{
    return list_frames(stack, (struct listing){.out = frames, .max = max}, add_key);
}

static void copy_name(struct managed_name *name, const struct shake_source_frame *frame)
{
    adapter_append_text(name->function, sizeof name->function, frame->class_name);
    adapter_append_text(name->function, sizeof name->function, ".");
    adapter_append_text(name->function, sizeof name->function, frame->method);
    if (frame->file)
        adapter_append_text(name->file, sizeof name->file, frame->file);
    name->line = frame->line;
}

static void name_chosen(void *context, const struct shake_source_frame *frame)
{
    struct listing *listing = context;
    if (listing->count++ == listing->choice.index)
        copy_name(listing->out, frame);
}

static void name_frame(const struct managed_frame *frame, struct managed_name *name)
{
    struct listing listing = {.out = name, .choice.position = frame->position};
    struct dex_namer namer = {mapping, listing.choice.carry, name_chosen, &listing, NULL};
    dex_namer_visit(&namer, (uintptr_t)frame->code);
    dex_namer_end(&namer);
}

static void add_dumped(void *context, const struct shake_source_frame *frame)
{
    struct listing *listing = context;
    if (listing->count == listing->max)
        return;
    struct dumped_frame *dumped = (struct dumped_frame *)listing->out + listing->count++;
    copy_name(&dumped->name, frame);
    dumped->sp = listing->sp;
}

static size_t dump_thread(const struct dumped_thread *thread, struct dumped_frame *frames,
                          size_t max)
{
    return list_frames(thread->stack, (struct listing){.out = frames, .max = max}, add_dumped);
}

const struct adapter dex_adapter = {
    .name = "DEX",
    .name_frame = name_frame,
    .dump_thread = dump_thread,
};

/* <stackshake/names.h>: finds the file behind a frame of this process, and has it symbolized. */
#include <stackshake/names.h>

#include "names_companion.h"
#include "unwind/base/companion.h"
#include "unwind/walk/frame_symbol.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The C++ demangler takes nothing longer. */
enum {
    SYMBOL_SIZE_MAX = 1024
};

struct shake_namer {
    const struct names_companion *companion;
    void *files;   /* a tsearch tree of struct open_file */
    void *strings; /* another, of the names that came from no file */
};

struct open_file {
    uint64_t key;                  /* a module's index, or a JIT entry's origin in the upper half */
    struct symbolizer *symbolizer; /* null if there is nothing to read */
    const struct names_companion *companion;
};

struct shake_namer *shake_namer_new(void)
{
    const struct names_companion *companion =
        companion_load("libstackshake-names.so", "shake_names_companion", false);
    struct shake_namer *namer = companion ? calloc(1, sizeof *namer) : NULL;
    if (namer)
        namer->companion = companion;
    return namer;
}

static void close_file(void *node)
{
    struct open_file *file = node;
    file->companion->close(file->symbolizer);
    free(file);
}

void shake_namer_free(struct shake_namer *namer)
{
    if (!namer)
        return;
    tdestroy(namer->files, close_file);
    tdestroy(namer->strings, free);
    free(namer);
}

static struct symbolizer *open_module(struct shake_namer *namer, const struct module *module)
{
    int descriptor = module_open(module);
    struct symbolizer *symbolizer =
        namer->companion->open_descriptor(descriptor, module->path, &module->file);
    if (descriptor >= 0)
        close(descriptor);
    return symbolizer;
}

static struct symbolizer *open_jit_image(struct shake_namer *namer, const struct shake_frame *frame)
{
    size_t size = frame_jit_image(frame, NULL, 0);
    void *image = size ? malloc(size) : NULL;
    struct symbolizer *symbolizer = NULL;
    if (image && frame_jit_image(frame, image, size) == size)
        symbolizer = namer->companion->open_image(image, size);
    free(image);
    return symbolizer;
}

static int compare_files(const void *left, const void *right)
{
    const struct open_file *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static struct symbolizer *symbolizer_for(struct shake_namer *namer, const struct shake_frame *frame,
                                         const struct module *module)
{
    struct open_file wanted = {
        .key = module ? module->index : (uint64_t)frame->origin << 32,
        .companion = namer->companion,
    };
    if (!wanted.key)
        return NULL;
    struct open_file **known = tfind(&wanted, &namer->files, compare_files);
    if (known)
        return (*known)->symbolizer;

    struct open_file *file = malloc(sizeof *file);
    if (!file)
        return NULL;
    *file = wanted;
    if (!tsearch(file, &namer->files, compare_files)) {
        free(file);
        return NULL;
    }
    file->symbolizer = module ? open_module(namer, module) : open_jit_image(namer, frame);
    return file->symbolizer;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* For code without a file: a perf map's name, or that of a deleted library's exported function. */
static const char *name_from_memory(struct shake_namer *namer, const struct shake_frame *frame)
{
    char symbol[SYMBOL_SIZE_MAX];
    uintptr_t offset;
    if (!frame_symbol(frame, symbol, sizeof symbol, &offset))
        return NULL;
    char *name = namer->companion->name_of_function(symbol);
    char **kept = name ? tsearch(name, &namer->strings, compare_strings) : NULL;
    if (!kept || *kept != name)
        free(name);
    return kept ? *kept : NULL;
}

/* The caller's structure may be older and smaller than ours, or newer and larger. */
static void store_name(void *destination, size_t size, const struct shake_name *name)
{
    memset(destination, 0, size);
    memcpy(destination, name, size < sizeof *name ? size : sizeof *name);
}

int shake_name_frame(struct shake_namer *namer, const struct shake_frame *frame,
                     struct shake_name *names, size_t name_size, int max)
{
    if (max < 1)
        return 0;
    const struct module *module = module_of_frame(frame);
    uintptr_t offset = frame->pc - (module ? module->bias : 0);
    struct source_frame found[SYMBOLIZER_MAX_FRAMES];
    size_t count = namer->companion->lookup(
        symbolizer_for(namer, frame, module), offset, frame->flags & SHAKE_FRAME_EXACT_PC, found,
        max < SYMBOLIZER_MAX_FRAMES ? (size_t)max : SYMBOLIZER_MAX_FRAMES);
    if (!found[count - 1].function)
        found[count - 1].function = name_from_memory(namer, frame);

    for (size_t i = 0; i < count; i++)
        store_name((char *)names + i * name_size, name_size,
                   &(struct shake_name){
                       .function = found[i].function,
                       .file = found[i].file,
                       .module = module ? module->path : NULL,
                       .offset = offset,
                       .line = found[i].line,
                       .flags = found[i].inlined ? SHAKE_NAME_INLINED : 0,
                   });
    return (int)count;
}

int shake_name_pc(struct shake_namer *namer, const void *pc, struct shake_name *names,
                  size_t name_size, int max)
{
    struct shake_frame frame = frame_of_return_address((uintptr_t)pc);
    return shake_name_frame(namer, &frame, names, name_size, max);
}

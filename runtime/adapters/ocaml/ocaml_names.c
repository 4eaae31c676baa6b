/* A call that has a descriptor has the names and lines of OCaml's own backtraces. A frame that is
 * running, or in a [@@noalloc] stub, is named after its symbol. */
#include "ocaml_names.h"

#include "ocaml_code.h"
#include "ocaml_stubs.h"
#include "runtime/adapters/runtime_memory.h"
#include "unwind/walk/frame_symbol.h"

/* A position is two words. */
enum {
    POSITION_WORDS = 2,
    HAS_OUTER = 1,           /* in the first: the function was inlined, and its caller follows */
    NAME_OFFSET = 0x3fffffc, /* in the first */
    LINE_SHIFT = 12,         /* in the second */
    SHORT_LINE_SHIFT = 19,
    LONG_LINE_MASK = 0x7ffff,
    LONG_POSITION_BYTES = 8, /* of columns, before the name */
};

static struct runtime_text text_at(const char *text)
{
    return (struct runtime_text){(uintptr_t)text, strlen(text)};
}

static void name_by_position(const uint32_t *position, struct managed_name *name)
{
    const int32_t *record = (const void *)((const char *)position + (position[0] & NAME_OFFSET));
    const char *function = (const char *)(record + 1);
    name->line = position[1] >> LINE_SHIFT;
    if (ocaml.has_long_locations && (int32_t)position[1] < 0) {
        name->line &= LONG_LINE_MASK;
        function += LONG_POSITION_BYTES;
    } else if (ocaml.has_long_locations) {
        name->line = position[1] >> SHORT_LINE_SHIFT;
    }
    runtime_copy_text(ACCESS_DIRECT, name->function, sizeof name->function, text_at(function));
    runtime_copy_path(ACCESS_DIRECT, name->file, sizeof name->file,
                      text_at((const char *)record + *record));
}

/* Where the module's name ends. Its parts start with capitals, and are joined by two underscores,
 * as OCaml 4 joins the function to them. */
static char *find_separator(char *symbol)
{
    for (char *at = symbol; *at; at++)
        if (*at == '.' || *at == '$' ||
            (at[0] == '_' && at[1] == '_' && (at[2] < 'A' || at[2] > 'Z')))
            return at;
    return NULL;
}

/* camlStdlib__List__map_236 and camlStdlib__List.map_236 are Stdlib__List.map. */
static bool name_by_symbol(const struct shake_frame *frame, struct managed_name *name)
{
    char *symbol = name->file, *module = symbol + strlen("caml");
    char *separator = frame_symbol(frame, symbol, sizeof name->file, NULL) &&
                              strncmp(symbol, "caml", strlen("caml")) == 0
                          ? find_separator(module)
                          : NULL;
    if (!separator)
        return false;
    char *function = separator + (*separator == '_' ? 2 : 1), *stamp = strrchr(function, '_');
    *separator = '\0';
    if (stamp && stamp[1] && !stamp[1 + strspn(stamp + 1, "0123456789")])
        *stamp = '\0';
    adapter_append_text(name->function, sizeof name->function, module);
    if (strcmp(function, "entry") != 0) {
        adapter_append_text(name->function, sizeof name->function, ".");
        adapter_append_text(name->function, sizeof name->function,
                            strcmp(function, "fun") == 0 ? "(fun)" : function);
    }
    memset(name->file, 0, sizeof name->file);
    return true;
}

int ocaml_name_compiled(const struct shake_frame *frame, int level, struct dumped_frame *named)
{
    enum ocaml_code code = ocaml_code_at(frame_address(frame));
    if (code != OCAML_CODE_COMPILED)
        return code == OCAML_CODE_GLUE ? 0 : NOT_COMPILED;
    const struct ocaml_descriptor *descriptor = ocaml_descriptor_of(frame);
    const uint32_t *positions = descriptor ? ocaml_descriptor_positions(descriptor) : NULL;
    named->callee = descriptor && level == 0 ? ocaml_stub_called_by(frame) : 0;
    if (!positions)
        return name_by_symbol(frame, &named->name) ? 1 : NOT_COMPILED;
    name_by_position(positions + (size_t)level * POSITION_WORDS, &named->name);
    int count = 1;
    for (; *positions & HAS_OUTER; positions += POSITION_WORDS)
        count++;
    return count;
}

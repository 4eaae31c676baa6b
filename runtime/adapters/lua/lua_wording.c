/* A function that Lua has no name for is called after the place of its definition. */
#include "lua_wording.h"

#include "runtime/adapters/objects.h"

static void append_number(char *to, size_t size, uint32_t number)
{
    if (number >= 10)
        append_number(to, size, number / 10);
    adapter_append_text(to, size, (char[]){(char)('0' + number % 10), 0});
}

/* A chunk's name is "@" and a file, "=" and a label, or its own source text. */
static void name_chunk(struct runtime_text source, char *file, size_t size)
{
    char text[46]; /* what luaO_chunkid keeps of source text */
    if (!source.bytes) {
        adapter_append_text(file, size, "?");
        return;
    }
    runtime_copy_text(ACCESS_CHECKED, text, sizeof text, source);
    if (text[0] == '@' || text[0] == '=') {
        runtime_copy_path(ACCESS_CHECKED, file, size,
                          (struct runtime_text){source.bytes + 1, source.length - 1});
        return;
    }
    size_t first_line = strcspn(text, "\n");
    bool is_cut = text[first_line] || first_line == sizeof text - 1;
    text[first_line] = 0;
    adapter_append_text(file, size, "[string \"");
    adapter_append_text(file, size, text);
    adapter_append_text(file, size, is_cut ? "...\"]" : "\"]");
}

void lua_word_c_function(struct managed_name *name)
{
    adapter_append_text(name->file, sizeof name->file, "[C]");
    if (!name->function[0])
        adapter_append_text(name->function, sizeof name->function, "?");
}

void lua_word_function(struct runtime_text chunk, uint32_t line_defined, struct managed_name *name)
{
    const size_t size = sizeof name->function;
    name_chunk(chunk, name->file, sizeof name->file);
    if (name->function[0])
        return;
    if (line_defined == 0) {
        adapter_append_text(name->function, size, "main chunk");
        return;
    }
    adapter_append_text(name->function, size, "function <");
    adapter_append_text(name->function, size, basename(name->file));
    adapter_append_text(name->function, size, ":");
    append_number(name->function, size, line_defined);
    adapter_append_text(name->function, size, ">");
}

void lua_notice_extension(uintptr_t function)
{
    static const struct module *last;
    if (!function || adapter_host.mode != AGENT_GC ||
        (last && adapter_module_holds(last, function)))
        return;
    last = module_at(function);
    extension_noticed(function, false);
}

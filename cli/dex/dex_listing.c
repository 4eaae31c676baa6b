/* The tables that `stackshake dex` prints: tab-separated, with no header. */
#include "dex_listing.h"

struct listing {
    const struct shake_dex *dex;
    GString *name;
};

const char *method_name(GString *name, const struct shake_dex *dex,
                        const struct shake_dex_method *method)
{
    size_t room = name->allocated_len;
    size_t length = shake_dex_method_name(dex, method, SHAKE_DEX_NAME_SMALI, name->str, room);
    g_string_set_size(name, length);
    if (length >= room)
        shake_dex_method_name(dex, method, SHAKE_DEX_NAME_SMALI, name->str, length + 1);
    return name->str;
}

static void print_position(void *name, uint32_t pc, uint32_t line)
{
    printf("%s\t%u\t%u\n", ((GString *)name)->str, pc, line);
}

bool list_lines(void *unused G_GNUC_UNUSED, const struct shake_dex *dex,
                struct shake_format_error *error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    const struct shake_dex_method *method;
    for (size_t i = 0; (method = shake_dex_method(dex, i)); i++) {
        method_name(name, dex, method);
        if (!shake_dex_positions(dex, method, print_position, name, error))
            return false;
    }
    return true;
}

static void print_size(void *context, const struct shake_dex_method *method, size_t code,
                       size_t debug)
{
    const struct listing *listing = context;
    printf("%s\t%zu\t%zu\t%zu\n", method_name(listing->name, listing->dex, method), code, debug,
           code + debug);
}

bool list_sizes(void *unused G_GNUC_UNUSED, const struct shake_dex *dex,
                struct shake_format_error *error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    return shake_dex_sizes(dex, print_size, &(struct listing){dex, name}, error);
}

void list_map(const char *method, const struct shake_register_map *map)
{
    size_t registers = 8 * shake_register_map_width(map);
    const uint8_t *vector;
    uint32_t pc;
    for (size_t i = 0; (vector = shake_register_map_entry(map, i, &pc)); i++) {
        printf("%s\t%u\t", method, pc);
        bool first = true;
        for (size_t number = 0; number < registers; number++) {
            if (vector[number / 8] >> number % 8 & 1) {
                printf(first ? "v%zu" : " v%zu", number);
                first = false;
            }
        }
        putchar('\n');
    }
}

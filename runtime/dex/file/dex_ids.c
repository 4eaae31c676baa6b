/* The identifier tables of a DEX file: strings, types, prototypes, fields, methods and classes. */
#include "dex_file.h"
#include "dex_layout.h"

#include <string.h>

/* The limit of the JVM, and of the count in an invoke instruction. */
enum {
    MAX_PARAMETERS = 255
};

static const uint8_t *entry(struct dex_table table, size_t index, size_t entry_bytes)
{
    return table.entries + index * entry_bytes;
}

/* Any string that starts before the file's last zero byte ends inside the file. */
static bool check_strings(const struct shake_dex *dex, struct shake_format_error *error)
{
    const uint8_t *last_zero = memrchr(dex->base, 0, dex->size);
    for (uint32_t i = 0; i < dex->strings.count; i++) {
        const uint8_t *id = entry(dex->strings, i, STRING_ID_BYTES);
        struct cursor cursor = dex_cursor(dex, load_u32(id));
        cursor_uleb32(&cursor);
        if (cursor.failed || cursor.at > last_zero)
            return dex_refuse_at(dex, error, id, "a string lies past the end of the file");
    }
    return true;
}

static bool check_types(const struct shake_dex *dex, struct shake_format_error *error)
{
    for (uint32_t i = 0; i < dex->types.count; i++) {
        const uint8_t *id = entry(dex->types, i, TYPE_ID_BYTES);
        if (load_u32(id) >= dex->strings.count)
            return dex_refuse_at(dex, error, id, "a type names a string that does not exist");
    }
    return true;
}

static bool parameters_are_sound(const struct shake_dex *dex, uint32_t offset)
{
    struct cursor cursor = dex_cursor(dex, offset);
    uint32_t count = offset ? cursor_u32(&cursor) : 0;
    if (count > MAX_PARAMETERS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (cursor_u16(&cursor) >= dex->types.count)
            return false;
    return !cursor.failed;
}

static bool check_protos(const struct shake_dex *dex, struct shake_format_error *error)
{
    for (uint32_t i = 0; i < dex->protos.count; i++) {
        const uint8_t *id = entry(dex->protos, i, PROTO_BYTES);
        if (load_u32(id + PROTO_SHORTY) >= dex->strings.count ||
            load_u32(id + PROTO_RETURN_TYPE) >= dex->types.count ||
            !parameters_are_sound(dex, load_u32(id + PROTO_PARAMETERS)))
            return dex_refuse_at(dex, error, id, "a prototype is damaged");
    }
    return true;
}

static bool check_members(const struct shake_dex *dex, struct dex_table members,
                          struct dex_table their_types, struct shake_format_error *error)
{
    for (uint32_t i = 0; i < members.count; i++) {
        const uint8_t *id = entry(members, i, MEMBER_BYTES);
        if (load_u16(id + MEMBER_CLASS) >= dex->types.count ||
            load_u16(id + MEMBER_TYPE) >= their_types.count ||
            load_u32(id + MEMBER_NAME) >= dex->strings.count)
            return dex_refuse_at(dex, error, id, "a field or method identifier is damaged");
    }
    return true;
}

bool dex_check_ids(const struct shake_dex *dex, struct shake_format_error *error)
{
    return check_strings(dex, error) && check_types(dex, error) && check_protos(dex, error) &&
           check_members(dex, dex->fields, dex->types, error) &&
           check_members(dex, dex->method_ids, dex->protos, error);
}

const char *shake_dex_string(const struct shake_dex *dex, uint32_t index)
{
    if (index >= dex->strings.count)
        return NULL;
    struct cursor cursor = dex_cursor(dex, load_u32(entry(dex->strings, index, STRING_ID_BYTES)));
    cursor_uleb32(&cursor); /* its length in UTF-16 */
    return (const char *)cursor.at;
}

const char *shake_dex_type(const struct shake_dex *dex, uint32_t index)
{
    if (index >= dex->types.count)
        return NULL;
    return shake_dex_string(dex, load_u32(entry(dex->types, index, TYPE_ID_BYTES)));
}

const char *shake_dex_field_id(const struct shake_dex *dex, uint32_t index,
                               const char **class_descriptor, const char **type)
{
    if (index >= dex->fields.count)
        return NULL;
    const uint8_t *id = entry(dex->fields, index, MEMBER_BYTES);
    if (class_descriptor)
        *class_descriptor = shake_dex_type(dex, load_u16(id + MEMBER_CLASS));
    if (type)
        *type = shake_dex_type(dex, load_u16(id + MEMBER_TYPE));
    return shake_dex_string(dex, load_u32(id + MEMBER_NAME));
}

const char *shake_dex_method_id(const struct shake_dex *dex, uint32_t index,
                                const char **class_descriptor, const char **shorty)
{
    if (index >= dex->method_ids.count)
        return NULL;
    const uint8_t *id = entry(dex->method_ids, index, MEMBER_BYTES);
    const uint8_t *proto = entry(dex->protos, load_u16(id + MEMBER_TYPE), PROTO_BYTES);
    if (class_descriptor)
        *class_descriptor = shake_dex_type(dex, load_u16(id + MEMBER_CLASS));
    if (shorty)
        *shorty = shake_dex_string(dex, load_u32(proto + PROTO_SHORTY));
    return shake_dex_string(dex, load_u32(id + MEMBER_NAME));
}

uint32_t dex_method_proto(const struct shake_dex *dex, uint32_t method_id)
{
    return load_u16(entry(dex->method_ids, method_id, MEMBER_BYTES) + MEMBER_TYPE);
}

struct dex_table dex_proto_parameters(const struct shake_dex *dex, uint32_t proto)
{
    uint32_t offset = load_u32(entry(dex->protos, proto, PROTO_BYTES) + PROTO_PARAMETERS);
    if (!offset)
        return (struct dex_table){0};
    return (struct dex_table){dex->base + offset + 4, load_u32(dex->base + offset)};
}

const char *dex_proto_return_type(const struct shake_dex *dex, uint32_t proto)
{
    const uint8_t *id = entry(dex->protos, proto, PROTO_BYTES);
    return shake_dex_type(dex, load_u32(id + PROTO_RETURN_TYPE));
}

const char *dex_class_source_file(const struct shake_dex *dex, uint32_t class_index)
{
    const uint8_t *definition = entry(dex->classes, class_index, CLASS_BYTES);
    return shake_dex_string(dex, load_u32(definition + CLASS_SOURCE_FILE));
}

uint32_t dex_class_data(const struct shake_dex *dex, uint32_t class_index)
{
    return load_u32(entry(dex->classes, class_index, CLASS_BYTES) + CLASS_DATA);
}

/* Spells a method's name for people. */
#include "dex_file.h"

#include <string.h>

struct name_buffer {
    char *text;
    size_t size, length;
};

static void put_byte(struct name_buffer *buffer, unsigned byte)
{
    if (buffer->length + 1 < buffer->size)
        buffer->text[buffer->length] = (char)byte;
    buffer->length++;
}

/* Modified UTF-8 stores a character above U+FFFF as two surrogates of three bytes each. */
static bool is_surrogate_pair(const uint8_t *bytes, size_t left)
{
    return left >= 6 && bytes[0] == 0xed && (bytes[1] & 0xf0) == 0xa0 && bytes[3] == 0xed &&
           (bytes[4] & 0xf0) == 0xb0;
}

static void put_surrogate_pair(struct name_buffer *buffer, const uint8_t *bytes)
{
    unsigned high = (bytes[1] & 0xfU) << 6 | (bytes[2] & 0x3fU);
    unsigned low = (bytes[4] & 0xfU) << 6 | (bytes[5] & 0x3fU);
    unsigned character = 0x10000 + (high << 10 | low);
    put_byte(buffer, 0xf0 | character >> 18);
    for (int shift = 12; shift >= 0; shift -= 6)
        put_byte(buffer, 0x80 | (character >> shift & 0x3f));
}

static void put_text(struct name_buffer *buffer, const char *text, size_t length, char slash)
{
    static const uint8_t digits[] = "0123456789abcdef";
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t i = 0; i < length; i++) {
        if (is_surrogate_pair(bytes + i, length - i)) {
            put_surrogate_pair(buffer, bytes + i);
            i += 5;
        } else if (bytes[i] < ' ' || bytes[i] == 0x7f) {
            put_byte(buffer, '\\');
            put_byte(buffer, 'x');
            put_byte(buffer, digits[bytes[i] >> 4]);
            put_byte(buffer, digits[bytes[i] & 0xf]);
        } else {
            put_byte(buffer, bytes[i] == '/' ? (uint8_t)slash : bytes[i]);
        }
    }
}

static void put(struct name_buffer *buffer, const char *text)
{
    put_text(buffer, text, strlen(text), '/');
}

static void put_java_class(struct name_buffer *buffer, const char *descriptor)
{
    size_t length = strlen(descriptor);
    if (descriptor[0] == 'L' && descriptor[length - 1] == ';')
        put_text(buffer, descriptor + 1, length - 2, '.');
    else
        put(buffer, descriptor);
}

static void put_signature(struct name_buffer *buffer, const struct shake_dex *dex, uint32_t proto)
{
    struct dex_table parameters = dex_proto_parameters(dex, proto);
    put(buffer, "(");
    for (size_t i = 0; i < parameters.count; i++)
        put(buffer, shake_dex_type(dex, load_u16(parameters.entries + 2 * i)));
    put(buffer, ")");
    put(buffer, dex_proto_return_type(dex, proto));
}

size_t shake_dex_method_name(const struct shake_dex *dex, const struct shake_dex_method *method,
                             enum shake_dex_name_style style, char *name, size_t size)
{
    struct name_buffer buffer = {name, size, 0};
    const char *class_descriptor = "";
    const char *own_name = shake_dex_method_id(dex, method->id, &class_descriptor, NULL);
    if (style == SHAKE_DEX_NAME_JAVA) {
        put_java_class(&buffer, class_descriptor);
        put(&buffer, ".");
        put(&buffer, own_name);
    } else {
        put(&buffer, class_descriptor);
        put(&buffer, "->");
        put(&buffer, own_name);
        put_signature(&buffer, dex, dex_method_proto(dex, method->id));
    }
    if (size > 0)
        name[buffer.length < size ? buffer.length : size - 1] = '\0';
    return buffer.length;
}

/* The text to copy lies in a value that the copy's allocation moves. The stub ends in a tail call,
 * so it has no frame by then. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <string.h>

value without_first(value text)
{
#ifdef FIXED
    CAMLparam1(text);
    size_t length = caml_string_length(text) - 1;
    value rest = caml_alloc_string(length);
    memcpy(Bytes_val(rest), String_val(text) + 1, length);
    CAMLreturn(rest);
#else
    return caml_copy_string(String_val(text) + 1);
#endif
}

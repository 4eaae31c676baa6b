/* A stub goes on using the C memory of a custom block that nothing keeps alive. */
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <stdlib.h>
#include <string.h>

#define Name_val(handle) (*(char **)Data_custom_val(handle))

static void finalize(value handle)
{
    free(Name_val(handle));
}

static struct custom_operations operations = {.identifier = "handle", .finalize = finalize};

value handle_open(value name)
{
    char *copy = strdup(String_val(name));
    value handle = caml_alloc_custom(&operations, sizeof copy, 0, 1);
    Name_val(handle) = copy;
    return handle;
}

value handle_name(value handle)
{
#ifdef FIXED
    CAMLparam1(handle);
    CAMLreturn(caml_copy_string(Name_val(handle)));
#else
    return caml_copy_string(Name_val(handle));
#endif
}

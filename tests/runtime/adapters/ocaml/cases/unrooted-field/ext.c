/* The first half of a pair is in no root while the second is allocated. */
#include <caml/alloc.h>
#include <caml/memory.h>

value range(value count)
{
    CAMLparam1(count);
    CAMLlocal2(high, pair);
#ifdef FIXED
    CAMLlocal1(low);
#else
    value low;
#endif
    low = caml_copy_double(0.5);
    high = caml_copy_double((double)Long_val(count) + 0.5);
    pair = caml_alloc_tuple(2);
    Store_field(pair, 0, low);
    Store_field(pair, 1, high);
    CAMLreturn(pair);
}

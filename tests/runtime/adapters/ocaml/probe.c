/* The stubs of frames.ml and correct.ml. */
#include "../probe_stop.h"

#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/signals.h>
#include <string.h>

value probe(value printed)
{
    probe_stop();
    __asm__ volatile("");
    return printed;
}

value call_back(value closure)
{
    CAMLparam1(closure);
    CAMLreturn(caml_callback(closure, Val_unit));
}

/* It is declared [@@noalloc], so its caller keeps young values in registers. */
value nap(value unit)
{
    caml_enter_blocking_section();
    caml_leave_blocking_section();
    return unit;
}

value sum_of_nine(value a, value b, value c, value d, value e, value f, value g, value h, value i)
{
    const value all[] = {a, b, c, d, e, f, g, h, i};
    long sum = 0;
    for (size_t n = 0; n < sizeof all / sizeof *all; n++)
        sum = sum * 10 + Long_val(all[n]);
    return Val_long(sum);
}

double first_of(value floats)
{
    return Double_flat_field(floats, 0);
}

value shout(value text)
{
    CAMLparam1(text);
    CAMLlocal1(loud);
    size_t length = caml_string_length(text);
    if (length == 0)
        caml_failwith("nothing to shout");
    loud = caml_alloc_string(length + 1);
    memcpy(Bytes_val(loud), String_val(text), length);
    Bytes_val(loud)[length] = '!';
    caml_enter_blocking_section();
    caml_leave_blocking_section();
    CAMLreturn(caml_alloc_some(loud));
}

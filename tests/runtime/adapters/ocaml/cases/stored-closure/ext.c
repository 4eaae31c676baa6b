/* A closure is kept in a C variable that is no root. Neither stub allocates. */
#include <caml/callback.h>
#include <caml/memory.h>

static value handler;

value set_handler(value closure)
{
    handler = closure;
#ifdef FIXED
    caml_register_generational_global_root(&handler);
#endif
    return Val_unit;
}

value fire(value event)
{
    return caml_callback(handler, event);
}

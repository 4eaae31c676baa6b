/* A cursor points to its store's C structure, but does not keep the store's object alive. */
#include "../../add_on.h"

#include <stdlib.h>

struct store {
    int rows[8];
};

static void finalize(napi_env env, void *store, void *hint)
{
    (void)env, (void)hint;
    free(store);
}

static napi_value open_store(napi_env env, napi_callback_info info)
{
    (void)info;
    struct store *store = calloc(1, sizeof *store);
    napi_value object;
    store->rows[7] = 42;
    napi_create_object(env, &object);
    napi_wrap(env, object, store, finalize, NULL, NULL);
    return object;
}

static napi_value open_cursor(napi_env env, napi_callback_info info)
{
    napi_value parent = argument(env, info, 0), cursor;
    void *store;
    napi_unwrap(env, parent, &store);
    napi_create_object(env, &cursor);
    napi_wrap(env, cursor, (int *)store + 7, NULL, NULL, NULL);
#ifdef FIXED
    napi_set_named_property(env, cursor, "store", parent);
#endif
    return cursor;
}

static napi_value read_row(napi_env env, napi_callback_info info)
{
    int *row;
    napi_unwrap(env, argument(env, info, 0), (void **)&row);
    return number(env, *row);
}

EXPORTS(METHOD(open_store), METHOD(open_cursor), METHOD(read_row))

/* A listener is kept by a reference whose count is 0, which makes it weak. */
#include "../../add_on.h"

#ifdef FIXED
#define COUNT 1
#else
#define COUNT 0
#endif

static napi_ref listener;

static napi_value subscribe(napi_env env, napi_callback_info info)
{
    napi_create_reference(env, argument(env, info, 0), COUNT, &listener);
    return NULL;
}

static napi_value emit(napi_env env, napi_callback_info info)
{
    napi_value event = argument(env, info, 0), function, result = NULL;
    napi_get_reference_value(env, listener, &function);
    napi_call_function(env, event, function, 1, &event, &result);
    return result;
}

EXPORTS(METHOD(subscribe), METHOD(emit))

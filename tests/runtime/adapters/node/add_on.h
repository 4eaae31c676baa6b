/* What the test add-ons share. */
#pragma once

#include <node_api.h>

static inline napi_value argument(napi_env env, napi_callback_info info, size_t index)
{
    napi_value values[2];
    size_t count = sizeof values / sizeof(napi_value);
    napi_get_cb_info(env, info, &count, values, NULL, NULL);
    return values[index];
}

static inline napi_value number(napi_env env, int value)
{
    napi_value result;
    napi_create_int32(env, value, &result);
    return result;
}

#define EXPORTS(...)                                                                               \
    NAPI_MODULE_INIT()                                                                             \
    {                                                                                              \
        const napi_property_descriptor all[] = {__VA_ARGS__};                                      \
        napi_define_properties(env, exports, sizeof all / sizeof *all, all);                       \
        return exports;                                                                            \
    }
#define METHOD(name)                                                                               \
    {                                                                                              \
        .utf8name = #name, .method = (name)                                                        \
    }

/* Work on another thread reads a Buffer that nothing holds once the call has returned. */
#include "../../add_on.h"

#include <stdlib.h>

struct job {
    unsigned char *bytes;
    size_t length;
    int sum;
    napi_ref input;
    napi_deferred deferred;
    napi_async_work work;
};

static void execute(napi_env env, void *data)
{
    (void)env;
    struct job *job = data;
    for (size_t i = 0; i < job->length; i++)
        job->sum += job->bytes[i];
}

static void complete(napi_env env, napi_status status, void *data)
{
    (void)status;
    struct job *job = data;
    napi_resolve_deferred(env, job->deferred, number(env, job->sum));
    if (job->input)
        napi_delete_reference(env, job->input);
    napi_delete_async_work(env, job->work);
    free(job);
}

static napi_value sum(napi_env env, napi_callback_info info)
{
    napi_value input = argument(env, info, 0), promise, name;
    struct job *job = calloc(1, sizeof *job);
    napi_get_buffer_info(env, input, (void **)&job->bytes, &job->length);
#ifdef FIXED
    napi_create_reference(env, input, 1, &job->input);
#endif
    napi_create_promise(env, &job->deferred, &promise);
    napi_create_string_utf8(env, "sum", NAPI_AUTO_LENGTH, &name);
    napi_create_async_work(env, NULL, name, execute, complete, job, &job->work);
    napi_queue_async_work(env, job->work);
    return promise;
}

EXPORTS(METHOD(sum))

/* A worker thread reads a string that its job does not keep alive. The test does not look at the
 * sum. */
#include <lauxlib.h>
#include <pthread.h>

struct job {
    const char *data;
    size_t size;
    lua_Integer sum;
};

static void *add_up(void *argument)
{
    struct job *job = argument;
    for (size_t i = 0; i < job->size; i++)
        job->sum += job->data[i];
    return NULL;
}

static int submit(lua_State *L)
{
    struct job *job = lua_newuserdatauv(L, sizeof *job, 1);
    job->sum = 0;
    job->data = luaL_checklstring(L, 1, &job->size);
#ifdef FIXED
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
#endif
    return 1;
}

static int finish(lua_State *L)
{
    struct job *job = lua_touserdata(L, 1);
    lua_newtable(L);
    pthread_t worker;
    if (pthread_create(&worker, NULL, add_up, job) == 0)
        pthread_join(worker, NULL);
    lua_pushinteger(L, job->sum);
    lua_setfield(L, -2, "sum");
    return 1;
}

int luaopen_ext(lua_State *L)
{
    static const luaL_Reg functions[] = {{"submit", submit}, {"finish", finish}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

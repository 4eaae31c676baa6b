/* Embeds Lua: host ALLOCATOR SCRIPT runs the script in two states at once, one of them on a second
 * thread, and both inside a coroutine that C resumes. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_BYTES = 16,
    ARENA_BYTES = 64 << 20
};

static const char *kind, *script;

struct heap {
    size_t used;
    char *arena;
    lua_Alloc wrapped;
};

/* Lua's manual lets a host count on getting every block back. */
static void *counting_allocator(void *context, void *block, size_t old_size, size_t new_size)
{
    struct heap *heap = context;
    char *start = block ? (char *)block - HEADER_BYTES : NULL;
    heap->used += new_size - (block ? old_size : 0);
    if (!new_size) {
        free(start);
        return NULL;
    }
    start = realloc(start, new_size + HEADER_BYTES);
    return start ? start + HEADER_BYTES : NULL;
}

static void *arena_allocator(void *context, void *block, size_t old_size, size_t new_size)
{
    struct heap *heap = context;
    char *fresh = new_size ? heap->arena + heap->used : NULL;
    heap->used += (new_size + 15) / 16 * 16;
    if (block && fresh)
        memcpy(fresh, block, old_size < new_size ? old_size : new_size);
    return fresh;
}

static void *limiting_allocator(void *context, void *block, size_t old_size, size_t new_size)
{
    struct heap *heap = context;
    void *result = new_size > ARENA_BYTES ? NULL : heap->wrapped(NULL, block, old_size, new_size);
    heap->used += result != NULL;
    return result;
}

static lua_State *new_state(struct heap *heap)
{
    if (strcmp(kind, "counting") == 0)
        return lua_newstate(counting_allocator, heap);
    if (strcmp(kind, "arena") == 0) {
        heap->arena = malloc(ARENA_BYTES);
        return lua_newstate(arena_allocator, heap);
    }
    lua_State *L = luaL_newstate();
    if (strcmp(kind, "limiting") == 0) {
        heap->wrapped = lua_getallocf(L, NULL);
        lua_setallocf(L, limiting_allocator, heap);
    }
    if (strcmp(kind, "borrowed") != 0)
        return L;
    void *context;
    lua_Alloc allocator = lua_getallocf(L, &context);
    lua_State *borrower = lua_newstate(allocator, context);
    lua_close(L);
    return borrower;
}

static void require(int condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

/* Lua's own print writes the line and its end apart, so two threads' lines could mix. */
static int print_line(lua_State *L)
{
    puts(lua_tostring(L, 1));
    return 0;
}

#ifdef EXTENSION
int luaopen_ext(lua_State *L);
#endif

static void *run_script(void *unused)
{
    struct heap heap = {0};
    lua_State *L = new_state(&heap);
    void *first_context;
    lua_getallocf(L, &first_context);
    luaL_openlibs(L);
    lua_register(L, "print", print_line);
#ifdef EXTENSION
    luaL_requiref(L, "ext", luaopen_ext, 0);
#endif
    lua_State *coroutine = lua_newthread(L);
    int results;
    int status = luaL_loadfile(coroutine, script);
    status = status ? status : lua_resume(coroutine, NULL, 0, &results);
    require(status == LUA_OK, lua_tostring(coroutine, -1));

    void *context;
    lua_getallocf(L, &context);
    require(context == first_context && (!heap.used || context == &heap),
            "the allocator's context has changed");
    size_t counted = (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 + (size_t)lua_gc(L, LUA_GCCOUNTB);
    require(strcmp(kind, "counting") != 0 || heap.used == counted, "blocks are held back");
    lua_close(L);
    free(heap.arena);
    return unused;
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: host stock|counting|arena|limiting|borrowed SCRIPT");
    kind = argv[1];
    script = argv[2];
    pthread_t second;
    pthread_create(&second, NULL, run_script, NULL);
    run_script(NULL);
    return pthread_join(second, NULL);
}

/* Has thread-local data, which the loader allocates on a thread's first use. */
static __thread int counter[64];

int plugin_run(void (*callback)(void))
{
    callback();
    return ++counter[5];
}

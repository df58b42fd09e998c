/* A library whose thread-local storage is allocated by malloc, on each thread's first use. */
static __thread char storage[1 << 16];

__attribute__((visibility("default"))) char *lazy_tls_use(void)
{
    return storage;
}

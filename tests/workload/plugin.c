/* Built twice, with another name for ENTRY at the same address. */
__attribute__((visibility("default"))) void ENTRY(void *(*work)(void *));

void ENTRY(void *(*work)(void *))
{
    static volatile int calls __attribute__((unused));
    work(0);
    calls++; /* keeps this frame on the stack */
}

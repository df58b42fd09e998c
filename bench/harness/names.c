#include "names.h"
#include "random.h"

#include <ctype.h>
#include <string.h>

enum { MEMO_SLOTS = 1 << 16, TEXT_SIZE = 4096 };

/* `check` is the key xor `names`, so a slot that two threads tore matches no key. */
static volatile struct {
    uint64_t check, names;
} memo[MEMO_SLOTS];

/* FNV-1a. Where the JVM has '+' in the name of a hidden class, JVMTI has '.'. */
static uint64_t hash_text(uint64_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)(text[i] == '+' ? '.' : text[i])) * 0x100000001b3;
    return hash;
}

static uintptr_t hash_names(const char *class_name, size_t length, const char *name,
                            const char *signature)
{
    uint64_t hash = hash_text(0xcbf29ce484222325, class_name, length);
    return hash_text(hash_text(hash, name, strlen(name)), signature, strlen(signature));
}

uintptr_t names_of_method(const char *holder, const char *name, const char *signature)
{
    /* Up to JDK 14, JVMTI adds a slash and a number to the name of an anonymous class. */
    const char *slash = strrchr(holder, '/');
    const char *end = slash && isdigit((unsigned char)slash[1]) ? slash : strrchr(holder, ';');
    return hash_names(holder + 1, end - holder - 1, name, signature);
}

/* As a profiler does, this describes only frames that it has not seen. */
uintptr_t names_of_frame(const surefoot_frame *frame)
{
    uint64_t state = frame->address;
    uint64_t key = random_next(&state) + frame->stamp, known = memo[key % MEMO_SLOTS].names;
    if ((memo[key % MEMO_SLOTS].check ^ known) == key)
        return known;
    char text[TEXT_SIZE];
    surefoot_names names;
    if (!surefoot_describe(frame, &names, text, sizeof text))
        return 0;
    known = hash_names(names.class_name, strlen(names.class_name), names.name, names.signature);
    memo[key % MEMO_SLOTS].names = known;
    memo[key % MEMO_SLOTS].check = key ^ known;
    return known;
}

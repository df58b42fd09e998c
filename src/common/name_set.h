/* Hash sets of structs that begin with a `const char *`, which is their name. */
#ifndef SUREFOOT_COMMON_NAME_SET_H
#define SUREFOOT_COMMON_NAME_SET_H

#include <libiberty/hashtab.h>
#include <stdlib.h>
#include <string.h>

static inline hashval_t name_set_hash(const void *member)
{
    return htab_hash_string(*(const char *const *)member);
}

static inline int name_set_matches(const void *member, const void *name)
{
    return strcmp(*(const char *const *)member, name) == 0;
}

/* The set frees its members. NULL if memory ran out. */
static inline htab_t name_set_create(void)
{
    return htab_create_alloc(0, name_set_hash, name_set_matches, free, calloc, free);
}

static inline void *name_set_find(htab_t set, const char *name)
{
    return htab_find_with_hash(set, name, htab_hash_string(name));
}

/* Adds a member of `size` bytes for a name that the set lacks. All is 0 but its copy of the name.
 * NULL if memory ran out. */
static inline void *name_set_add(htab_t set, const char *name, size_t size)
{
    size_t name_size = strlen(name) + 1;
    const char **member = calloc(1, size + name_size);
    void **slot =
        member ? htab_find_slot_with_hash(set, name, htab_hash_string(name), INSERT) : NULL;
    if (!slot) {
        free(member);
        return NULL;
    }
    *member = memcpy((char *)member + size, name, name_size);
    return *slot = member;
}

#endif

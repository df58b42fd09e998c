#include "jfr/intern.h"

#include <libiberty/hashtab.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct member {
    uint64_t number;
    size_t size;
    uint8_t bytes[];
};

static hashval_t hash_member(const void *entry)
{
    const struct member *member = entry;
    return (hashval_t)XXH3_64bits(member->bytes, member->size);
}

static int member_has_key(const void *entry, const void *wanted)
{
    const struct member *member = entry;
    const struct jfr_buffer *key = wanted;
    return member->size == key->size && memcmp(member->bytes, key->data, key->size) == 0;
}

uint64_t jfr_intern(struct jfr_intern_table *table, const struct jfr_buffer *key)
{
    /* libiberty's own allocator would end the process when memory runs out. */
    if (!table->members)
        table->members = htab_create_alloc(256, hash_member, member_has_key, free, calloc, free);
    if (!table->members || key->failed)
        return 0;
    hashval_t hash = (hashval_t)XXH3_64bits(key->data, key->size);
    void **slot = htab_find_slot_with_hash(table->members, key, hash, INSERT);
    if (!slot)
        return 0;
    struct member *member = *slot;
    if (!member) {
        member = *slot = malloc(sizeof *member + key->size);
        if (!member)
            return 0;
        member->number = ++table->count;
        member->size = key->size;
        memcpy(member->bytes, key->data, key->size);
    }
    return member->number;
}

void jfr_intern_clear(struct jfr_intern_table *table)
{
    if (table->members)
        htab_delete(table->members);
    *table = (struct jfr_intern_table){0};
}

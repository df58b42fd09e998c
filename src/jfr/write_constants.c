/* The fields of each constant are in the order that write_metadata.c gives them. */
#include "jfr/write_constants.h"

#include <libiberty/hashtab.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { NO_CONSTANT = 0, NO_MODIFIERS = 0 };

/* Frames are most of a file, and a few methods make most of the frames. So the ids that take one
 * byte are held back, and a method that proves common is defined once more under one of them. */
enum { SHORT_IDS = 127, LEAST_COMMON_FRAMES = 32, RAREST_COMMON_ONE_IN = 512 };

struct known_method {
    uint32_t class, name, descriptor;
    uint32_t frame_count;
    uint8_t short_id; /* or 0 */
};

static struct jfr_new_pool *pool_of(struct jfr_new_constants *constants, enum jfr_type_number type)
{
    return &constants->pools[type - FIRST_POOL_TYPE];
}

/* Returns the buffer that takes the constant's fields. */
static struct jfr_buffer *begin_constant(struct jfr_new_pool *pool, jfr_id id)
{
    pool->pending_count++;
    jfr_put_number(&pool->pending, id);
    return &pool->pending;
}

static jfr_id end_constant(struct jfr_new_constants *constants, const struct jfr_new_pool *pool)
{
    constants->failed |= pool->pending.failed;
    return pool->known.count;
}

/* The id of the constant that `key` stands for. Returns the buffer that takes its fields if it is
 * new, and otherwise NULL. */
static struct jfr_buffer *intern(struct jfr_new_constants *constants, enum jfr_type_number type,
                                 const struct jfr_buffer *key, jfr_id *id)
{
    struct jfr_new_pool *pool = pool_of(constants, type);
    uint64_t known = pool->known.count;
    *id = jfr_intern(&pool->known, key);
    constants->failed |= *id == 0;
    return *id > known ? begin_constant(pool, *id) : NULL;
}

/* The id of the constant whose fields are in `constants->key`. */
static jfr_id intern_key(struct jfr_new_constants *constants, enum jfr_type_number type)
{
    jfr_id id;
    struct jfr_buffer *out = intern(constants, type, &constants->key, &id);
    if (out) {
        jfr_put_buffer(out, &constants->key);
        constants->failed |= out->failed;
    }
    constants->key.size = 0;
    return id;
}

static jfr_id intern_text(struct jfr_new_constants *constants, const char *text, size_t size)
{
    jfr_put_text(&constants->key, text, size);
    return intern_key(constants, TYPE_SYMBOL);
}

jfr_id jfr_define_symbol(struct jfr_new_constants *constants, const char *text)
{
    return intern_text(constants, text, strlen(text));
}

/* A hidden class's name ends in '/' and an address, which is no class in a package. */
static size_t size_of_package(const char *class_name)
{
    size_t size = 0;
    for (const char *slash = class_name; (slash = strchr(slash, '/')); slash++) {
        if (slash[1] < '0' || slash[1] > '9')
            size = (size_t)(slash - class_name);
    }
    return size;
}

/* `jfr view` tells classes apart by their ids, across chunks and joined files. So an id comes from
 * a hash of the name, and takes three bytes unless another class of the chunk has that one. The
 * table of ids grows in step with that of classes, so the id of the nth class is its nth entry. */
static jfr_id class_id(struct jfr_new_constants *constants, const char *name, uint64_t nth)
{
    enum { THREE_BYTE_IDS = (1 << 21) - 1 };
    jfr_id id = 1 + iterative_hash(name, strlen(name), 0) % THREE_BYTE_IDS;
    struct jfr_buffer key = {.data = (uint8_t *)&id, .size = sizeof id};
    for (uint64_t entry; (entry = jfr_intern(&constants->class_ids, &key)) != 0;
         id += THREE_BYTE_IDS)
        if (entry == nth)
            return id;
    constants->failed = true;
    return 0;
}

jfr_id jfr_define_class(struct jfr_new_constants *constants, const char *name)
{
    struct jfr_new_pool *pool = pool_of(constants, TYPE_CLASS);
    uint64_t known = pool->known.count;
    jfr_id symbol = jfr_define_symbol(constants, name);
    uint64_t nth = jfr_intern(
        &pool->known, &(struct jfr_buffer){.data = (uint8_t *)&symbol, .size = sizeof symbol});
    constants->failed |= nth == 0;
    jfr_id id = constants->failed ? 0 : class_id(constants, name, nth);
    if (nth <= known)
        return id;
    size_t dimensions = strspn(name, "[");
    const char *element = name + dimensions + (dimensions && name[dimensions] == 'L');
    jfr_put_number(&constants->key, intern_text(constants, element, size_of_package(element)));
    jfr_id package = intern_key(constants, TYPE_PACKAGE);
    struct jfr_buffer *out = begin_constant(pool, id);
    jfr_put_number(out, NO_CONSTANT); /* its loader */
    jfr_put_number(out, symbol);
    jfr_put_number(out, package);
    jfr_put_number(out, NO_MODIFIERS);
    constants->failed |= out->failed;
    return id;
}

static void put_method(struct jfr_buffer *out, const struct known_method *method)
{
    jfr_put_number(out, method->class);
    jfr_put_number(out, method->name);
    jfr_put_number(out, method->descriptor);
    jfr_put_number(out, NO_MODIFIERS);
    jfr_put_number(out, false); /* hidden */
}

jfr_id jfr_define_method(struct jfr_new_constants *constants, const struct jfr_method *method)
{
    struct known_method known = {.class = jfr_define_class(constants, method->class_name)};
    known.name = jfr_define_symbol(constants, method->name);
    known.descriptor =
        jfr_define_symbol(constants, method->signature ? method->signature : JFR_NO_DESCRIPTOR);
    put_method(&constants->key, &known);
    jfr_id id = intern_key(constants, TYPE_METHOD);
    if (id > SHORT_IDS + constants->methods.size / sizeof known)
        jfr_put(&constants->methods, &known, sizeof known);
    constants->failed |= constants->methods.failed;
    return id;
}

/* Counts a frame of a method, and returns the shortest id that the method has. */
static jfr_id use_method(struct jfr_new_constants *constants, jfr_id id)
{
    struct known_method *method =
        (struct known_method *)constants->methods.data + (id - SHORT_IDS - 1);
    bool is_common = ++method->frame_count >= LEAST_COMMON_FRAMES &&
                     method->frame_count >= constants->frame_count / RAREST_COMMON_ONE_IN;
    constants->frame_count++;
    if (is_common && !method->short_id && constants->short_id_count < SHORT_IDS) {
        struct jfr_new_pool *pool = pool_of(constants, TYPE_METHOD);
        method->short_id = ++constants->short_id_count;
        put_method(begin_constant(pool, method->short_id), method);
        end_constant(constants, pool);
    }
    return method->short_id ? method->short_id : id;
}

jfr_id jfr_define_thread(struct jfr_new_constants *constants, const struct jfr_thread *thread)
{
    struct jfr_new_pool *pool = pool_of(constants, TYPE_THREAD);
    jfr_id labels = thread->labels ? jfr_define_symbol(constants, thread->labels) : NO_CONSTANT;
    struct jfr_buffer *out = begin_constant(pool, ++pool->known.count);
    jfr_put_string(out, thread->name);
    jfr_put_number(out, (uint64_t)thread->tid);
    jfr_put_string(out, thread->java_id ? thread->name : NULL);
    jfr_put_number(out, (uint64_t)thread->java_id);
    jfr_put_number(out, thread->is_virtual);
    jfr_put_number(out, labels);
    return end_constant(constants, pool);
}

/* JMC tells objects apart by their addresses, so each has its id as one. */
jfr_id jfr_define_old_object(struct jfr_new_constants *constants, jfr_id class)
{
    struct jfr_new_pool *pool = pool_of(constants, TYPE_OLD_OBJECT);
    struct jfr_buffer *out = begin_constant(pool, ++pool->known.count);
    jfr_put_number(out, pool->known.count);
    jfr_put_number(out, class);
    jfr_put_string(out, NULL);        /* its description */
    jfr_put_number(out, NO_CONSTANT); /* its referrer */
    return end_constant(constants, pool);
}

enum { METHOD, LINE, BCI, TYPE, FRAME_FIELDS };

/* -1 takes five bytes, so it is kept for where 0 would be a real place: a Java frame's bci. */
static void note_frame(uint32_t *fields, const struct jfr_frame *frame)
{
    bool has_bytecode =
        frame->type != JFR_NATIVE && frame->type != JFR_CPP && frame->type != JFR_KERNEL;
    fields[METHOD] = (uint32_t)frame->method;
    fields[LINE] = frame->line < 0 ? 0 : (uint32_t)frame->line;
    fields[BCI] = has_bytecode || frame->bci > 0 ? (uint32_t)frame->bci : 0;
    fields[TYPE] = frame->type;
}

/* Stacks that differ for the sampler may be equal here. To find those, only a 128-bit digest of
 * each stack is kept in memory. */
jfr_id jfr_define_stack(struct jfr_new_constants *constants, const struct jfr_frame *frames,
                        size_t count, bool is_incomplete)
{
    struct jfr_buffer *notes = &constants->key;
    uint32_t *fields = jfr_put_room(notes, count * FRAME_FIELDS * sizeof *fields);
    for (size_t i = 0; fields && i < count; i++)
        note_frame(fields + i * FRAME_FIELDS, &frames[i]);
    XXH128_hash_t digest = XXH3_128bits_withSeed(notes->data, notes->size, is_incomplete);
    struct jfr_buffer key = {(uint8_t *)&digest, sizeof digest, .failed = notes->failed};
    notes->size = 0;
    jfr_id id;
    struct jfr_buffer *out = intern(constants, TYPE_STACK_TRACE, &key, &id);
    if (!out)
        return id;
    for (size_t i = 0; fields && i < count; i++)
        fields[i * FRAME_FIELDS + METHOD] = (uint32_t)use_method(constants, frames[i].method);
    jfr_put_number(out, is_incomplete);
    jfr_put_number(out, count);
    jfr_put_numbers(out, fields, count * FRAME_FIELDS);
    constants->failed |= out->failed;
    return id;
}

static void define_enum(struct jfr_new_constants *constants, enum jfr_type_number type,
                        const char *const *names, size_t count)
{
    struct jfr_new_pool *pool = pool_of(constants, type);
    for (size_t value = 0; value < count; value++)
        jfr_put_string(begin_constant(pool, value), names[value]);
    end_constant(constants, pool);
}

void jfr_begin_constants(struct jfr_new_constants *constants)
{
    pool_of(constants, TYPE_METHOD)->known.count = SHORT_IDS;
    jfr_define_symbol(constants, JFR_NO_DESCRIPTOR);
    jfr_define_symbol(constants, ""); /* so that it is never the first: see jfr_put_string */
    define_enum(constants, TYPE_FRAME_TYPE, jfr_frame_type_names, JFR_FRAME_TYPE_COUNT);
    define_enum(constants, TYPE_THREAD_STATE, jfr_state_names, JFR_STATE_NAME_COUNT);
}

size_t jfr_pending_constant_bytes(const struct jfr_new_constants *constants)
{
    size_t size = 0;
    for (size_t i = 0; i < POOL_TYPE_COUNT; i++)
        size += constants->pools[i].pending.size;
    return size;
}

void jfr_put_checkpoint(struct jfr_buffer *out, struct jfr_new_constants *constants, uint64_t stamp,
                        int64_t to_previous)
{
    size_t used_pools = 0; /* the JDK refuses an empty one */
    for (size_t i = 0; i < POOL_TYPE_COUNT; i++)
        used_pools += constants->pools[i].pending_count > 0;

    size_t start = jfr_begin_event(out, TYPE_CHECKPOINT);
    jfr_put_number(out, 0); /* start time */
    jfr_put_number(out, 0); /* duration */
    jfr_put_number(out, (uint64_t)to_previous);
    jfr_put_number(out, 0); /* flags */
    jfr_put_number(out, used_pools);
    for (enum jfr_type_number type = FIRST_POOL_TYPE; type < TYPE_COUNT; type++) {
        struct jfr_new_pool *pool = pool_of(constants, type);
        if (pool->pending_count == 0)
            continue;
        jfr_put_number(out, jfr_type_id(type, stamp));
        jfr_put_number(out, pool->pending_count);
        jfr_put_buffer(out, &pool->pending);
        jfr_buffer_clear(&pool->pending);
        pool->pending_count = 0;
    }
    jfr_end_event(out, start);
}

void jfr_forget_constants(struct jfr_new_constants *constants)
{
    for (size_t i = 0; i < POOL_TYPE_COUNT; i++) {
        jfr_intern_clear(&constants->pools[i].known);
        jfr_buffer_clear(&constants->pools[i].pending);
    }
    jfr_intern_clear(&constants->class_ids);
    jfr_intern_clear(&constants->libraries);
    jfr_buffer_clear(&constants->key);
    jfr_buffer_clear(&constants->methods);
    *constants = (struct jfr_new_constants){0};
}

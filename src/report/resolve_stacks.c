/* Stacks are most of a file. They are taken in its order, so that a large chunk need not be held,
 * and each is looked at a turn early, so that what it needs is fetched meanwhile. */
#include "report/resolve_stacks.h"

#include "common/room.h"
#include "report/filter.h"
#include "report/frame_cache.h"
#include "report/suffix_cache.h"

/* A stack of the recording. Its frames come innermost first. */
struct trace {
    uint32_t *fate;
    const struct profile_frame *class; /* or NULL */
    struct jfr_cursor frames;
    const uint8_t *end; /* of the frames, if there are hashes */
    size_t count;
    bool is_there, is_cut;
    struct suffix_hashes hashes;
};

/* Where a suffix's first frame is. */
struct border {
    uint32_t outer; /* the recording's frames from there on */
    uint32_t inner; /* the profile's frames before it */
};

struct pass {
    struct resolver *resolver;
    const struct jfr_class *type, *frame_type;
    size_t frames_field, cut_field;
    bool has_suffixes;
    struct cached_frame *frame_cache;
    struct suffix_cache suffixes;
    struct trace traces[2];

    /* Of the stack that is being read */
    uint32_t *frames;
    size_t depth, frame_capacity;
    struct border borders[MOST_SUFFIX_BLOCKS];
};

static void look_at(const struct pass *pass, size_t number, struct trace *trace)
{
    struct jfr_record record;
    trace->is_there =
        jfr_read_constant(pass->type, number, pass->resolver->reader->events.end, &record);
    size_t count = jfr_items_of(&record, pass->frames_field, &trace->frames);
    trace->count = count < MOST_FRAMES ? count : MOST_FRAMES;
    trace->is_cut = count > MOST_FRAMES || record.values[pass->cut_field];
    trace->end = record.own_end;
    trace->hashes.count = 0;
    /* Hashing goes backwards, which keeps the CPU from foreseeing the next stacks. */
    for (uintptr_t line = 4; line < 12; line++)
        __builtin_prefetch((const void *)((uintptr_t)trace->end + 64 * line));
    if (pass->has_suffixes && count > 0 && count <= MOST_FRAMES)
        suffix_hash(&pass->suffixes, trace->frames.at, trace->end, trace->is_cut, &trace->hashes);
}

static inline bool push(struct pass *pass, uint32_t frame)
{
    if (!make_room(&pass->frames, &pass->frame_capacity, pass->depth + 1, sizeof frame)) {
        pass->resolver->is_out_of_memory = true;
        return false;
    }
    pass->frames[pass->depth++] = frame;
    return true;
}

static bool push_with_hosts(struct pass *pass, const struct profile_frame *frame)
{
    while (frame && push(pass, frame->index))
        frame = frame->details.host;
    return !frame;
}

static inline bool take_frame(struct pass *pass, struct jfr_cursor *items)
{
    struct frame_key key = frame_key_at(items);
    struct cached_frame *place = frame_cache_place(pass->frame_cache, &key);
    if (frame_is_cached(place, &key)) {
        items->at += key.size;
        return place->has_host
                   ? push_with_hosts(pass, pass->resolver->profile->frames[place->frame])
                   : push(pass, place->frame);
    }
    const uint8_t *start = items->at;
    const struct profile_frame *frame = resolve_frame(pass->resolver, items, pass->frame_type);
    if (frame && items->at == start + key.size)
        *place =
            (struct cached_frame){key.low, key.high, frame->index, frame->details.host != NULL};
    return frame && push_with_hosts(pass, frame);
}

/* Whatever comes before a suffix, a number ends at its first byte that is below 128. So equal
 * suffixes have equal frames after such a byte. */
static bool lies_in_suffix(const struct trace *trace, size_t blocks, const uint8_t *frame)
{
    return frame > trace->end - blocks * SUFFIX_BLOCK && frame[-1] < 0x80;
}

/* Takes the frames that `known` lacks, and notes the border of each suffix that is longer. */
static bool take_frames(struct pass *pass, const struct trace *trace, struct suffix known,
                        size_t known_blocks)
{
    struct jfr_cursor items = trace->frames;
    size_t blocks = trace->hashes.count;
    pass->depth = 0;
    if (trace->class && !push(pass, trace->class->index))
        return false;
    for (size_t left = trace->count; left > known.frame_count; left--) {
        for (; blocks > known_blocks && lies_in_suffix(trace, blocks, items.at); blocks--)
            pass->borders[blocks - 1] = (struct border){(uint32_t)left, (uint32_t)pass->depth};
        if (!take_frame(pass, &items))
            return false;
    }
    for (; blocks > known_blocks; blocks--)
        pass->borders[blocks - 1].outer = 0;
    return true;
}

static bool mark_if_incomplete(struct pass *pass, const struct trace *trace)
{
    struct profile *profile = pass->resolver->profile;
    bool has_frames = pass->depth > (trace->class != NULL);
    if (has_frames &&
        (!trace->is_cut || profile->frames[pass->frames[pass->depth - 1]]->marks_incomplete))
        return true;
    const struct profile_frame *marker =
        profile_incomplete_marker(profile, has_frames ? "depth limit" : "no stack");
    pass->resolver->is_out_of_memory |= !marker;
    return marker && push(pass, marker->index);
}

static void reverse(uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint32_t item = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

/* By now the frames have become their nodes. */
static void remember_suffixes(struct pass *pass, const struct trace *trace, size_t known_blocks,
                              const struct profile_stack *stack)
{
    for (size_t i = known_blocks; i < trace->hashes.count; i++) {
        struct border border = pass->borders[i];
        if (border.outer)
            suffix_remember(&pass->suffixes, trace->hashes.of[i], border.outer,
                            (struct stack_start){pass->frames[pass->depth - 1 - border.inner],
                                                 stack->depth - border.inner,
                                                 stack->is_incomplete});
    }
}

static uint32_t fate_of(struct pass *pass, const struct trace *trace)
{
    struct resolver *resolver = pass->resolver;
    if (!trace->is_there && resolver->reader->is_partial)
        return STACK_LACKING;
    size_t blocks;
    struct suffix known = suffix_find(&pass->suffixes, &trace->hashes, &blocks);
    if (blocks)
        __builtin_prefetch(&resolver->profile->tree.nodes[known.node]);
    if (!take_frames(pass, trace, known, blocks) || (!blocks && !mark_if_incomplete(pass, trace)))
        return STACK_LACKING;
    reverse(pass->frames, pass->depth);
    if (!filter_takes_stack(&resolver->selection->filter, resolver->profile, pass->frames,
                            pass->depth))
        return STACK_LEFT_OUT;
    struct stack_start start = {known.node, known.depth, known.is_incomplete};
    struct profile_stack *stack =
        profile_stack(resolver->profile, start, pass->frames, pass->depth);
    if (!stack) {
        resolver->is_out_of_memory = true;
        return STACK_LACKING;
    }
    remember_suffixes(pass, trace, blocks, stack);
    return STACK_FOUND + (uint32_t)profile_index_of(resolver->profile, stack);
}

static void settle_all(struct pass *pass, const struct topped_stack *topped, uint32_t *fates,
                       size_t count)
{
    struct trace *last = NULL;
    for (size_t i = 0; i < count && !pass->resolver->is_out_of_memory; i++) {
        if (fates[i] != STACK_WANTED)
            continue;
        struct trace *next = &pass->traces[last == pass->traces];
        next->fate = &fates[i];
        next->class = topped ? topped[i].class : NULL;
        look_at(pass, topped ? topped[i].number : i, next);
        if (last) {
            *last->fate = fate_of(pass, last);
            jfr_step(&pass->resolver->reader->mapping, last->end, next->end);
        }
        last = next;
    }
    if (last)
        *last->fate = fate_of(pass, last);
}

bool resolve_stacks(struct resolver *resolver, const struct jfr_class *type,
                    const struct topped_stack *topped, uint32_t *fates, size_t count)
{
    struct pass *pass = calloc(1, sizeof *pass);
    if (!pass)
        return false;
    pass->resolver = resolver;
    pass->type = type;
    pass->frames_field = jfr_records_field(type, "frames", &pass->frame_type);
    pass->cut_field = jfr_number_field(type, "truncated");
    /* A filter must see every frame. */
    pass->has_suffixes = !filters_frames(&resolver->selection->filter) &&
                         pass->frames_field + 1 == type->field_count && pass->frame_type &&
                         jfr_has_few_numbers_alone(pass->frame_type);
    pass->frame_cache = calloc(1 << FRAME_CACHE_BITS, sizeof *pass->frame_cache);
    bool ok = pass->frame_cache && suffix_cache_begin(&pass->suffixes, type->constants.count);
    if (ok)
        settle_all(pass, topped, fates, count);
    free(pass->frame_cache);
    free(pass->suffixes.entries);
    free(pass->frames);
    free(pass);
    return ok && !resolver->is_out_of_memory;
}

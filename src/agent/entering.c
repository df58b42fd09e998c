/* Each function gives 0 if the arena is full. */
#include "agent/entering.h"

#include <string.h>

#include "agent/contents.h"
#include "safe/hints.h"

static entry_id intern_text(const struct entering *to, const char *text)
{
    return generation_intern_text(to->generation, text);
}

static entry_id intern_library(const struct entering *to, const surefoot_frame *frame,
                               const surefoot_names *names)
{
    struct table *libraries = &to->generation->libraries;
    struct library key = {intern_text(to, names->library), frame->stamp};
    entry_id known = table_find(libraries, &key, sizeof key);
    if (known || !key.path)
        return known;
    library_page *copy = to->is_own_stack ? NULL : &to->workspace->page;
    return table_intern(libraries, &key, sizeof key, library_fingerprint(frame, names, copy));
}

static entry_id intern_method(const struct entering *to, const struct method *method)
{
    return table_intern(&to->generation->methods, method, sizeof *method, 0);
}

static entry_id intern_named_method(const struct entering *to, const surefoot_frame *frame,
                                    const surefoot_names *names)
{
    bool is_c = frame->type == SUREFOOT_FRAME_C;
    struct method method = {
        .kind = is_c                                 ? METHOD_C
                : frame->type == SUREFOOT_FRAME_STUB ? METHOD_STUB
                                                     : METHOD_JAVA,
        .offset = names->offset,
        .owner = is_c ? intern_library(to, frame, names) : intern_text(to, names->class_name),
        .name = intern_text(to, names->name),
        .signature = intern_text(to, names->signature),
        .source_file = intern_text(to, names->source_file),
    };
    return arena_is_full(&to->generation->arena) ? 0 : intern_method(to, &method);
}

static entry_id add_frame(const struct entering *to, const surefoot_frame *frame, entry_id method,
                          int32_t line)
{
    union frame_facts facts = {.method = method, .line = line};
    return method ? table_intern(&to->generation->frames, frame, sizeof *frame, facts.value) : 0;
}

static entry_id intern_marker(const struct entering *to, uint8_t type)
{
    struct method marker = {.kind = METHOD_MARKER, .offset = type};
    return add_frame(to, &(surefoot_frame){.type = type}, intern_method(to, &marker), -1);
}

/* Of a Java frame: the same method with no bci, whose entry leads further frames to its names. */
static surefoot_frame whole_method_of(const surefoot_frame *frame)
{
    return (surefoot_frame){.type = SUREFOOT_FRAME_JAVA,
                            .bci = SUREFOOT_NO_BCI,
                            .stamp = frame->stamp,
                            .address = frame->address};
}

/* The failure is not remembered under this frame, which may have names next time. */
static entry_id intern_described_frame(const struct entering *to, const surefoot_frame *frame)
{
    bool has_bytecode = frame->type == SUREFOOT_FRAME_JAVA || frame->type == SUREFOOT_FRAME_INLINED;
    surefoot_frame whole = whole_method_of(frame);
    entry_id known = has_bytecode ? table_find(&to->generation->frames, &whole, sizeof whole) : 0;
    surefoot_names names;
    if (!surefoot_describe(frame, &names, to->workspace->names, known ? 0 : NAME_SPACE))
        return intern_marker(to, FRAME_UNKNOWN);
    entry_id method =
        known ? frame_in(to->generation, known).method_id : intern_named_method(to, frame, &names);
    if (has_bytecode && !known)
        add_frame(to, &whole, method, -1);
    return add_frame(to, frame, method, names.line);
}

SF_OWN_FRAME static entry_id intern_new_frame(const struct entering *to,
                                              const surefoot_frame *frame)
{
    if (is_gap_of_java(frame))
        return intern_marker(to, FRAME_IN_THAW);
    if (frame->type == SUREFOOT_FRAME_GAP || frame->type == FRAME_LEFT_OUT)
        return intern_marker(to, frame->type);
    return intern_described_frame(to, frame);
}

static struct recent_frame *recent_at(const struct entering *to, size_t from_root)
{
    return &to->workspace->recent[from_root % RECENT_FRAMES];
}

static bool is_recent(const struct entering *to, const surefoot_frame *frame, size_t from_root)
{
    const struct recent_frame *recent = recent_at(to, from_root);
    return recent->lifetime == to->generation->lifetime &&
           memcmp(&recent->frame, frame, sizeof *frame) == 0;
}

static void prefetch_frames(const struct entering *to, const surefoot_stack *walk)
{
    for (size_t i = to->skipped; i < walk->count; i++)
        if (!is_recent(to, &walk->frames[i], walk->count - i))
            table_prefetch(&to->generation->frames, &walk->frames[i], sizeof *walk->frames);
}

/* Stacks in a row share most of their outer frames, and the table is seldom in the CPU's cache. */
static entry_id intern_frame(const struct entering *to, const surefoot_frame *frame,
                             size_t from_root)
{
    struct recent_frame *recent = recent_at(to, from_root);
    if (is_recent(to, frame, from_root))
        return recent->id;
    entry_id known = table_find(&to->generation->frames, frame, sizeof *frame);
    if (!known)
        return intern_new_frame(to, frame);
    *recent = (struct recent_frame){*frame, known, to->generation->lifetime};
    return known;
}

static entry_id intern_kernel_frame(const struct entering *to, size_t index)
{
    uint64_t inside = to->workspace->kernel_pcs[index] - (index > 0); /* of a return address */
    struct method function = {.kind = METHOD_KERNEL, .offset = inside};
    surefoot_frame frame = {.type = FRAME_KERNEL, .address = inside};
    return add_frame(to, &frame, intern_method(to, &function), -1);
}

SF_HOT entry_id intern_stack(const struct entering *to, const surefoot_stack *walk,
                             surefoot_end end)
{
    struct recorded_stack *stack = (struct recorded_stack *)(walk->frames + walk->capacity);
    stack->end = end;
    prefetch_frames(to, walk);
    size_t count = 0;
    for (; count < to->kernel_depth; count++)
        stack->frames[count] = intern_kernel_frame(to, count);
    if (to->is_pinned) /* so it has no kernel frames */
        stack->frames[count++] = intern_marker(to, FRAME_PINNED);
    bool owes_marker = walk->is_inlining_unknown;
    for (size_t i = to->skipped; i < walk->count; i++) {
        if (owes_marker && walk->frames[i].type == SUREFOOT_FRAME_JAVA) {
            stack->frames[count++] = intern_marker(to, FRAME_UNKNOWN_INLINING);
            owes_marker = false;
        }
        stack->frames[count++] = intern_frame(to, &walk->frames[i], walk->count - i);
    }
    if (arena_is_full(&to->generation->arena)) /* so some of those may be 0 */
        return 0;
    return table_intern(&to->generation->stacks, stack, size_of_stack(count), 0);
}

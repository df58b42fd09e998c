/* Whatever stands at the frame's address now is read, and counts only if it has the frame's stamp,
 * now or in the cache. So a frame that has outlived its class or library gets no names, never those
 * of another. */
#include "walk/describe.h"

#include "hotspot/code_cache.h"
#include "hotspot/continuation.h"
#include "hotspot/method.h"
#include "hotspot/thread.h"
#include "native/module.h"
#include "safe/hints.h"
#include "walk/methods.h"
#include "walk/start.h"

#include <limits.h>

typedef struct {
    sf_reader reader;
    surefoot_names *names;
    char *next;
    size_t room;
} describer;

static const char *copy(describer *d, sf_range text)
{
    d->names->truncated |= text.size > 0 && text.size >= d->room;
    if (text.size == 0 || d->room == 0)
        return "";
    size_t size = text.size < d->room ? text.size : d->room - 1;
    char *start = d->next;
    sf_read_bytes(&d->reader, text.begin, start, size);
    start[size] = '\0';
    d->next += size + 1;
    d->room -= size + 1;
    return start;
}

static const char *copy_string(describer *d, uintptr_t string)
{
    return copy(d, (sf_range){string, sf_read_length(&d->reader, string, PATH_MAX)});
}

/* A stamp vouches only for what was read before it. */
static void finish_copying(void)
{
    atomic_thread_fence(memory_order_acquire);
}

SF_OWN_FRAME static bool caller_holds_off_collector(void)
{
    sf_reader reader = {0};
    sf_thread caller;
    bool is_read = sf_thread_current(&reader, &caller);
    sf_reader_close(&reader);
    return is_read && sf_holds_off_collector(&caller);
}

/* Only a redefinition frees a lasting method, and that takes a pause. */
SF_OWN_FRAME static bool cannot_be_freed(const surefoot_frame *frame)
{
    sf_source source = {.cache = sf_frame_cache};
    sf_known_method known;
    uint32_t epoch;
    if (sf_vm.assumed.suspends_in_java)
        return false;
    sf_method_epoch_read(&source);
    return source.sees_redefinition && sf_method_recall(&source, frame->address, &epoch, &known) &&
           sf_outlives_epoch(&source, frame->address, &known) &&
           known.frame.stamp == frame->stamp && caller_holds_off_collector();
}

static bool describe_method(describer *d, const surefoot_frame *frame)
{
    bool is_sure = cannot_be_freed(frame);
    if (is_sure)
        sf_reader_vouch(&d->reader);
    sf_method method;
    sf_method_names found;
    if (!sf_method_open(&d->reader, frame->address, &method) ||
        !sf_method_find_names(&d->reader, &method, &found))
        return false;
    d->names->name = copy(d, found.name);
    d->names->class_name = copy(d, found.class_name);
    d->names->signature = copy(d, found.signature);
    d->names->source_file = copy(d, sf_method_source_file(&d->reader, &method));
    if (frame->bci != SUREFOOT_NO_BCI)
        d->names->line = sf_method_line(&d->reader, &method, frame->bci);
    finish_copying();
    return is_sure || sf_method_stamp(&d->reader, &method, &found) == frame->stamp;
}

static bool describe_c(describer *d, const surefoot_frame *frame)
{
    uintptr_t inside = frame->address - (frame->is_return_address != 0);
    sf_module module;
    if (!sf_module_find(&d->reader, inside, &module))
        return false;
    d->reader.window = (sf_range){module.path, module.path_window};
    d->names->library = copy_string(d, module.path);
    d->names->offset = inside - module.bias;
    finish_copying();
    uint32_t stamp = module.permanent ? module.stamp : sf_module_stamp(&d->reader, module.identity);
    return stamp == frame->stamp;
}

static bool describe_stub(describer *d, const surefoot_frame *frame)
{
    sf_blob blob;
    if (!sf_blob_find(&d->reader, frame->address, &blob))
        return false;
    if (blob.is_nmethod) {
        bool is_yield =
            sf_read_word(&d->reader, blob.address + sf_vm.nmethod.method) == sf_continuations.yield;
        d->names->name = is_yield          ? "return from yield"
                         : blob.frame_size ? "call to interpreter"
                                           : "method handle intrinsic";
        return blob.compile_id == frame->stamp;
    }
    d->names->name = copy_string(d, sf_stub_name(&d->reader, &blob, frame->address));
    finish_copying();
    return sf_stub_stamp(blob.address) == frame->stamp;
}

static bool describe_by_type(describer *d, const surefoot_frame *frame)
{
    switch (frame->type) {
    case SUREFOOT_FRAME_JAVA:
    case SUREFOOT_FRAME_INLINED:
    case SUREFOOT_FRAME_NATIVE_METHOD:
        return describe_method(d, frame);
    case SUREFOOT_FRAME_C:
        return describe_c(d, frame);
    case SUREFOOT_FRAME_STUB:
        return describe_stub(d, frame);
    default:
        return false;
    }
}

SF_RARE bool sf_describe(const surefoot_frame *frame, surefoot_names *names, char *buffer,
                         size_t size)
{
    describer d = {
        .reader.own_stack = sf_current_stack(), .names = names, .next = buffer, .room = size};
    *names = sf_no_names();
    bool described = describe_by_type(&d, frame) && d.reader.faults == 0;
    sf_reader_close(&d.reader);
    if (!described)
        *names = sf_no_names();
    return described;
}

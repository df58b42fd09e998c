/* Writes walks and JVMTI's stacks as lines of JSON. No name in the tests needs escaping. */
#include "probe.h"

#include <dlfcn.h>
#include <string.h>

static FILE *out;

static void text(const char *key, const char *value)
{
    fprintf(out, ",\"%s\":\"%s\"", key, value);
}

static void number(const char *key, long value)
{
    fprintf(out, ",\"%s\":%ld", key, value);
}

static void begin_record(const char *label)
{
    const char *path = getenv("PROBE_OUTPUT");
    REQUIRE(path && (out = fopen(path, "a")));
    fprintf(out, "{\"label\":\"%s\"", label);
}

static void frames_and_end(int count, void (*write_frame)(const void *, int), const void *source)
{
    fputs(",\"frames\":[", out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s{\"index\":%d", i ? "," : "", i);
        write_frame(source, i);
        fputc('}', out);
    }
    fputs("]}\n", out);
    REQUIRE(!fclose(out));
}

static void jvmti_text(const char *key, char *value)
{
    text(key, value);
    (*probe_jvmti)->Deallocate(probe_jvmti, (unsigned char *)value);
}

static int line_of(jmethodID method, jlocation bci)
{
    jint count, line = -1;
    jvmtiLineNumberEntry *table;
    if ((*probe_jvmti)->GetLineNumberTable(probe_jvmti, method, &count, &table))
        return -1;
    jlocation nearest = -1;
    for (int i = 0; i < count; i++) {
        if (table[i].start_location <= bci && table[i].start_location > nearest) {
            nearest = table[i].start_location;
            line = table[i].line_number;
        }
    }
    (*probe_jvmti)->Deallocate(probe_jvmti, (unsigned char *)table);
    return line;
}

static void java_method(jmethodID method, jlocation bci)
{
    jvmtiEnv *jvmti = probe_jvmti;
    number("bci", bci);
    if (!method)
        return;
    jclass holder;
    char *class_name, *name, *signature, *source_file;
    REQUIRE(!(*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder));
    REQUIRE(!(*jvmti)->GetClassSignature(jvmti, holder, &class_name, NULL));
    REQUIRE(!(*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL));
    fprintf(out, ",\"class_name\":\"%.*s\"", (int)strlen(class_name) - 2, class_name + 1); /* L; */
    (*jvmti)->Deallocate(jvmti, (unsigned char *)class_name);
    jvmti_text("name", name);
    jvmti_text("signature", signature);
    if (!(*jvmti)->GetSourceFileName(jvmti, holder, &source_file))
        jvmti_text("source_file", source_file);
    number("line", line_of(method, bci));
}

/* The dynamic linker's account of a pc, which owes nothing to Surefoot. */
static void c_function(const void *pc)
{
    Dl_info info;
    if (!dladdr(pc, &info))
        return;
    text("dl_library", info.dli_fname);
    text("dl_symbol", info.dli_sname ? info.dli_sname : "");
    number("dl_offset", (const char *)pc - (const char *)info.dli_fbase);
}

static void asgst_frame(const void *walk, int i)
{
    const ASGST_CallFrame *frame = &((const Walk *)walk)->asgst_frames[i];
    number("type", frame->type);
    if (frame->type == ASGST_FRAME_CPP) {
        c_function(frame->non_java_frame.pc);
        return;
    }
    number("level", frame->java_frame.comp_level);
    java_method(frame->java_frame.method_id, frame->java_frame.bci);
}

static void native_frame(const void *walk, int i)
{
    const NamedFrame *named = &((const Walk *)walk)->named_frames[i];
    number("type", named->frame.type);
    number("level", named->frame.level);
    if (named->frame.type <= SUREFOOT_FRAME_NATIVE_METHOD) {
        number("bci", named->frame.bci);
    } else {
        number("is_return_address", named->frame.is_return_address);
        c_function((const void *)named->frame.address);
    }
    if (!named->described)
        return;
    number("truncated", named->names.truncated);
    text("class_name", named->names.class_name);
    text("name", named->names.name);
    text("signature", named->names.signature);
    text("source_file", named->names.source_file);
    number("line", named->names.line);
    text("library", named->names.library);
    number("offset", (long)named->names.offset);
}

static void jvm_frame(const void *walk, int i)
{
    const JvmFrame *frame = &((const Walk *)walk)->jvm_frames[i];
    java_method(frame->method, frame->bci);
}

void record_walk(const char *label, const Walk *walk)
{
    static void (*const writers[])(const void *, int) = {asgst_frame, native_frame, jvm_frame};
    begin_record(label);
    number("result", walk->result);
    number("kind", walk->kind);
    number("state", walk->state);
    number("java_frames_whole", walk->java_frames_whole);
    number("is_inlining_unknown", walk->is_inlining_unknown);
    number("kept_errno", walk->kept_errno);
    number("kept_mask", walk->kept_mask);
    number("kept_context", walk->kept_context);
    number("kept_bounds", walk->kept_bounds);
    frames_and_end(walk->count, writers[walk->request.api], walk);
}

static void jvmti_frame(const void *frames, int i)
{
    const jvmtiFrameInfo *frame = (const jvmtiFrameInfo *)frames + i;
    java_method(frame->method, frame->location < 0 ? SUREFOOT_NO_BCI : frame->location);
}

void record_truth(const char *label, jthread thread)
{
    static jvmtiFrameInfo frames[MAX_FRAMES];
    jint count, state;
    REQUIRE(!(*probe_jvmti)->GetThreadState(probe_jvmti, thread, &state));
    REQUIRE(!(*probe_jvmti)->GetStackTrace(probe_jvmti, thread, 0, MAX_FRAMES, frames, &count));
    begin_record(label);
    number("state", state);
    frames_and_end(count, jvmti_frame, frames);
}

/* Metadata is a list of strings, then a tree of elements that refer to them by index. An element is
 * its name, its attributes and its children, each list after its length.
 *
 * async-profiler's converter reads fields by position, so the standard types have its order and
 * no further fields. That is why labels are a field of the thread. */
#include "jfr/write_metadata.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "jfr/intern.h"

enum { MAX_FIELDS = 12, MAX_CATEGORIES = 2 };

struct annotation {
    enum jfr_type_number type; /* 0 for none */
    const char *value;
};

struct field {
    const char *name;
    enum jfr_type_number type;
    const char *label;
    struct annotation content;
    bool is_array;
};

struct type {
    const char *name, *label;
    const char *categories[MAX_CATEGORIES + 1];
    struct field fields[MAX_FIELDS + 1];
    bool is_simple; /* stands for its one field */
    bool is_annotation, is_content_type;
};

/* clang-format off */
#define FIELD(name_, type_, label_) {.name = (name_), .type = (type_), .label = (label_)}
#define MEASURE(name_, label_, kind, unit) \
    {.name = (name_), .type = TYPE_LONG, .label = (label_), .content = {(kind), (unit)}}
#define NANOSECONDS(name, label) MEASURE(name, label, TYPE_TIMESPAN, "NANOSECONDS")
#define START_TIME MEASURE("startTime", "Start Time", TYPE_TIMESTAMP, "TICKS")
#define SAMPLE_FIELDS \
    START_TIME, \
    FIELD("sampledThread", TYPE_THREAD, "Thread"), \
    FIELD("stackTrace", TYPE_STACK_TRACE, "Stack Trace"), \
    FIELD("state", TYPE_THREAD_STATE, "Thread State")
#define BYTES(name, label) MEASURE(name, label, TYPE_DATA_AMOUNT, "BYTES")
#define ADDRESS(label) MEASURE("address", label, TYPE_MEMORY_ADDRESS, NULL)
#define DURATION MEASURE("duration", "Duration", TYPE_TIMESPAN, "TICKS")
#define THREAD_AND_STACK \
    FIELD("eventThread", TYPE_THREAD, "Event Thread"), \
    FIELD("stackTrace", TYPE_STACK_TRACE, "Stack Trace")
#define VALUE FIELD("value", TYPE_STRING, NULL)

static const struct type types[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = {.name = "boolean"},
    [TYPE_INT] = {.name = "int"},
    [TYPE_LONG] = {.name = "long"},
    [TYPE_STRING] = {.name = "java.lang.String"},

    [TYPE_LABEL] = {"jdk.jfr.Label", .is_annotation = true, .fields = {VALUE}},
    [TYPE_CATEGORY] = {"jdk.jfr.Category", .is_annotation = true, .fields = {
        {"value", TYPE_STRING, .is_array = true}}},
    [TYPE_CONTENT_TYPE] = {"jdk.jfr.ContentType", .is_annotation = true},
    [TYPE_TIMESTAMP] = {"jdk.jfr.Timestamp", .is_annotation = true, .is_content_type = true,
        .fields = {VALUE}},
    [TYPE_TIMESPAN] = {"jdk.jfr.Timespan", .is_annotation = true, .is_content_type = true,
        .fields = {VALUE}},
    [TYPE_UNSIGNED] = {"jdk.jfr.Unsigned", .is_annotation = true, .is_content_type = true},
    [TYPE_DATA_AMOUNT] = {"jdk.jfr.DataAmount", .is_annotation = true, .is_content_type = true,
        .fields = {VALUE}},
    [TYPE_MEMORY_ADDRESS] = {"jdk.jfr.MemoryAddress", .is_annotation = true,
        .is_content_type = true},

    [TYPE_EXECUTION_SAMPLE] = {JFR_EXECUTION_SAMPLE, "Method Profiling Sample",
        {"Java Virtual Machine", "Profiling"}, .fields = {SAMPLE_FIELDS}},
    [TYPE_WALL_CLOCK_SAMPLE] = {JFR_WALL_CLOCK_SAMPLE, "Wall Clock Sample",
        {"Java Virtual Machine", "Profiling"}, .fields = {
        SAMPLE_FIELDS,
        {"samples", TYPE_INT, "Samples", .content = {.type = TYPE_UNSIGNED}},
        MEASURE("timeSpan", "Time Span", TYPE_TIMESPAN, "TICKS")}},
    [TYPE_JVM_INFORMATION] = {JFR_JVM_INFORMATION, "JVM Information",
        {"Java Virtual Machine"}, .fields = {
        START_TIME,
        FIELD("jvmName", TYPE_STRING, "JVM Name"),
        FIELD("jvmVersion", TYPE_STRING, "JVM Version"),
        FIELD("jvmArguments", TYPE_STRING, "JVM Command Line Arguments"),
        FIELD("jvmFlags", TYPE_STRING, "JVM Settings File Arguments"),
        FIELD("javaArguments", TYPE_STRING, "Java Application Arguments"),
        MEASURE("jvmStartTime", "JVM Start Time", TYPE_TIMESTAMP, "MILLISECONDS_SINCE_EPOCH"),
        FIELD("pid", TYPE_LONG, "Process Identifier")}},
    [TYPE_ACTIVE_SETTING] = {JFR_ACTIVE_SETTING, "Recording Setting",
        {"Flight Recorder"}, .fields = {
        START_TIME,
        FIELD("id", TYPE_LONG, "Event Id"),
        FIELD("name", TYPE_STRING, "Setting Name"),
        FIELD("value", TYPE_STRING, "Setting Value")}},
    [TYPE_SETTINGS] = {JFR_SETTINGS, "Profiler Settings", {"Surefoot"}, .fields = {
        START_TIME,
        FIELD("format", TYPE_INT, "Format Version"),
        FIELD("pid", TYPE_LONG, "Process Identifier"),
        NANOSECONDS("recordingStart", "Monotonic Clock at Start"),
        NANOSECONDS("cpuInterval", "CPU Interval"),
        NANOSECONDS("wallInterval", "Wall Clock Interval"),
        NANOSECONDS("tick", "Kernel Tick")}},
    [TYPE_STATISTICS] = {JFR_STATISTICS, "Profiler Statistics", {"Surefoot"}, .fields = {
        START_TIME,
        NANOSECONDS("cpuTime", "Process CPU Time"),
        FIELD("walks", TYPE_LONG, "Stack Walks"),
        NANOSECONDS("walkTime", "Time in Stack Walks"),
        FIELD("perfThreads", TYPE_LONG, "Threads on Perf Events"),
        FIELD("timerThreads", TYPE_LONG, "Threads on Timers"),
        FIELD("unsampledThreads", TYPE_LONG, "Unsampled Threads"),
        FIELD("samplesOverMemoryLimit", TYPE_LONG, "Samples over the Memory Limit"),
        FIELD("otherThreads", TYPE_LONG, "Threads That Need No Timer")}},
    [TYPE_SHUTDOWN] = {JFR_SHUTDOWN, "JVM Shutdown", {"Java Virtual Machine", "Runtime"},
        .fields = {
        START_TIME,
        THREAD_AND_STACK,
        FIELD("reason", TYPE_STRING, "Reason")}},
    [TYPE_LIBRARY] = {JFR_LIBRARY, "Sampled Library", {"Surefoot"}, .fields = {
        START_TIME,
        FIELD("name", TYPE_STRING, "Name"),
        FIELD("path", TYPE_STRING, "Path"),
        FIELD("buildId", TYPE_STRING, "Build Id"),
        FIELD("size", TYPE_LONG, "File Size"),
        FIELD("modified", TYPE_LONG, "File Date")}},
    [TYPE_SAMPLER] = {JFR_SAMPLER, "Sampled Event", {"Surefoot"}, .fields = {
        START_TIME,
        FIELD("event", TYPE_STRING, "Event"),
        FIELD("interval", TYPE_LONG, "Interval, in the Event's Unit")}},
    [TYPE_ALLOCATION_SAMPLE] = {JFR_ALLOCATION_SAMPLE, "Object Allocation Sample",
        {"Java Application"}, .fields = {
        START_TIME,
        THREAD_AND_STACK,
        FIELD("objectClass", TYPE_CLASS, "Object Class"),
        BYTES("weight", "Sample Weight")}},
    [TYPE_OLD_OBJECT_SAMPLE] = {JFR_OLD_OBJECT_SAMPLE, "Old Object Sample",
        {"Java Virtual Machine", "Profiling"}, .fields = {
        START_TIME,
        DURATION,
        THREAD_AND_STACK,
        MEASURE("allocationTime", "Allocation Time", TYPE_TIMESTAMP, "TICKS"),
        BYTES("objectSize", "Object Size"),
        MEASURE("objectAge", "Object Age", TYPE_TIMESPAN, "TICKS"),
        BYTES("lastKnownHeapUsage", "Last Known Heap Usage"),
        FIELD("object", TYPE_OLD_OBJECT, "Object"),
        FIELD("arrayElements", TYPE_INT, "Array Elements"),
        FIELD("root", TYPE_GC_ROOT, "GC Root"),
        BYTES("weight", "Sample Weight")}},
    [TYPE_CENSUS] = {JFR_CENSUS, "Census of Live Objects", {"Surefoot"}, .fields = {
        START_TIME,
        BYTES("untested", "Not Yet through a Collection")}},
    [TYPE_MONITOR_ENTER] = {JFR_MONITOR_ENTER, "Java Monitor Blocked", {"Java Application"},
        .fields = {
        START_TIME,
        DURATION,
        THREAD_AND_STACK,
        FIELD("monitorClass", TYPE_CLASS, "Monitor Class"),
        FIELD("previousOwner", TYPE_THREAD, "Previous Monitor Owner"),
        ADDRESS("Monitor Address")}},
    [TYPE_THREAD_PARK] = {JFR_THREAD_PARK, "Java Thread Park", {"Java Application"}, .fields = {
        START_TIME,
        DURATION,
        THREAD_AND_STACK,
        FIELD("parkedClass", TYPE_CLASS, "Class Parked On"),
        NANOSECONDS("timeout", "Park Timeout"),
        MEASURE("until", "Park Until", TYPE_TIMESTAMP, "MILLISECONDS_SINCE_EPOCH"),
        ADDRESS("Address of Object Parked")}},
    [TYPE_COUNTER_SAMPLE] = {JFR_COUNTER_SAMPLE, "Perf Event Sample", {"Surefoot"}, .fields = {
        START_TIME,
        THREAD_AND_STACK,
        FIELD("event", TYPE_SYMBOL, "Event"),
        FIELD("weight", TYPE_LONG, "Sample Weight")}},

    [TYPE_THREAD] = {"java.lang.Thread", "Thread", .fields = {
        FIELD("osName", TYPE_STRING, "OS Thread Name"),
        FIELD("osThreadId", TYPE_LONG, "OS Thread Id"),
        FIELD("javaName", TYPE_STRING, "Java Thread Name"),
        FIELD("javaThreadId", TYPE_LONG, "Java Thread Id"),
        FIELD("virtual", TYPE_BOOLEAN, "Virtual Thread"),
        FIELD("labels", TYPE_SYMBOL, "Labels")}},
    [TYPE_STACK_TRACE] = {"jdk.types.StackTrace", "Stacktrace", .fields = {
        FIELD("truncated", TYPE_BOOLEAN, "Truncated"),
        {"frames", TYPE_STACK_FRAME, "Stack Frames", .is_array = true}}},
    [TYPE_STACK_FRAME] = {"jdk.types.StackFrame", .fields = {
        FIELD("method", TYPE_METHOD, "Java Method"),
        FIELD("lineNumber", TYPE_INT, "Line Number"),
        FIELD("bytecodeIndex", TYPE_INT, "Bytecode Index"),
        FIELD("type", TYPE_FRAME_TYPE, "Frame Type")}},
    [TYPE_METHOD] = {"jdk.types.Method", "Java Method", .fields = {
        FIELD("type", TYPE_CLASS, "Type"),
        FIELD("name", TYPE_SYMBOL, "Name"),
        FIELD("descriptor", TYPE_SYMBOL, "Descriptor"),
        FIELD("modifiers", TYPE_INT, "Access Modifiers"),
        FIELD("hidden", TYPE_BOOLEAN, "Hidden")}},
    [TYPE_CLASS] = {"java.lang.Class", "Java Class", .fields = {
        FIELD("classLoader", TYPE_CLASS_LOADER, "Class Loader"),
        FIELD("name", TYPE_SYMBOL, "Name"),
        FIELD("package", TYPE_PACKAGE, "Package"),
        FIELD("modifiers", TYPE_INT, "Access Modifiers")}},
    [TYPE_CLASS_LOADER] = {"jdk.types.ClassLoader", "Java Class Loader", .fields = {
        FIELD("type", TYPE_CLASS, "Type"),
        FIELD("name", TYPE_SYMBOL, "Name")}},
    [TYPE_PACKAGE] = {"jdk.types.Package", "Package", .fields = {
        FIELD("name", TYPE_SYMBOL, "Name")}},
    [TYPE_SYMBOL] = {"jdk.types.Symbol", "Symbol", .is_simple = true, .fields = {
        FIELD("string", TYPE_STRING, "String")}},
    [TYPE_FRAME_TYPE] = {"jdk.types.FrameType", "Frame type", .is_simple = true, .fields = {
        FIELD("description", TYPE_STRING, "Description")}},
    [TYPE_THREAD_STATE] = {"jdk.types.ThreadState", "Java Thread State", .is_simple = true,
        .fields = {FIELD("name", TYPE_STRING, "Name")}},
    [TYPE_OLD_OBJECT] = {"jdk.types.OldObject", "Old Object", .fields = {
        ADDRESS("Memory Address"),
        FIELD("type", TYPE_CLASS, "Java Class"),
        FIELD("description", TYPE_STRING, "Object Description"),
        FIELD("referrer", TYPE_REFERENCE, "Referrer Object")}},
    [TYPE_REFERENCE] = {"jdk.types.Reference", .fields = {
        FIELD("object", TYPE_OLD_OBJECT, "Object"),
        FIELD("skip", TYPE_INT, "Skip Value")}},
    [TYPE_GC_ROOT] = {"jdk.types.OldObjectGcRoot", "GC Root", .fields = {
        FIELD("description", TYPE_STRING, "Root Description")}},
};
/* clang-format on */

/* Some parsers keep a type id in an int. */
uint32_t jfr_type_id(enum jfr_type_number type, uint64_t stamp)
{
    enum { LARGE_PRIME = 67108859 };
    _Static_assert((uint64_t)LARGE_PRIME * POOL_TYPE_COUNT + TYPE_COUNT < INT32_MAX, "too large");
    return type < FIRST_POOL_TYPE ? type : type + (stamp % LARGE_PRIME) * POOL_TYPE_COUNT;
}

struct tree {
    uint64_t stamp;
    struct jfr_intern_table indexes;
    struct jfr_buffer strings, elements, key;
};

static void put_word(struct tree *tree, const char *word)
{
    tree->key.size = 0;
    jfr_put_string(&tree->key, word);
    uint64_t known = tree->indexes.count;
    uint64_t number = jfr_intern(&tree->indexes, &tree->key);
    if (number > known)
        jfr_put_buffer(&tree->strings, &tree->key);
    tree->elements.failed |= number == 0;
    jfr_put_number(&tree->elements, number - 1);
}

/* A list of these ends at one with no key. One with no value is left out. */
struct attribute {
    const char *key, *value;
};

#define ATTRIBUTES(...) ((const struct attribute[]){__VA_ARGS__, {0}})

/* The element's children must follow. */
static void put_element(struct tree *tree, const char *name, const struct attribute *attributes,
                        size_t children)
{
    size_t count = 0;
    for (const struct attribute *each = attributes; each && each->key; each++)
        count += each->value != NULL;
    put_word(tree, name);
    jfr_put_number(&tree->elements, count);
    for (const struct attribute *each = attributes; each && each->key; each++) {
        if (each->value) {
            put_word(tree, each->key);
            put_word(tree, each->value);
        }
    }
    jfr_put_number(&tree->elements, children);
}

struct decimal {
    char text[24];
};

static struct decimal to_decimal(int64_t number)
{
    struct decimal decimal;
    snprintf(decimal.text, sizeof decimal.text, "%" PRId64, number);
    return decimal;
}

static void put_annotation(struct tree *tree, enum jfr_type_number type, const char *value)
{
    struct decimal id = to_decimal(type);
    put_element(tree, "annotation", ATTRIBUTES({"class", id.text}, {"value", value}), 0);
}

static void put_categories(struct tree *tree, const char *const *names)
{
    struct decimal id = to_decimal(TYPE_CATEGORY);
    put_element(tree, "annotation",
                ATTRIBUTES({"class", id.text}, {"value-0", names[0]}, {"value-1", names[1]}), 0);
}

static void put_field(struct tree *tree, const struct field *field)
{
    struct decimal id = to_decimal(jfr_type_id(field->type, tree->stamp));
    put_element(tree, "field",
                ATTRIBUTES({"name", field->name}, {"class", id.text},
                           {"constantPool", field->type >= FIRST_POOL_TYPE ? "true" : NULL},
                           {"dimension", field->is_array ? "1" : NULL}),
                (field->label != NULL) + (field->content.type != 0));
    if (field->label)
        put_annotation(tree, TYPE_LABEL, field->label);
    if (field->content.type)
        put_annotation(tree, field->content.type, field->content.value);
}

static const char *supertype_of(enum jfr_type_number number)
{
    if (number >= FIRST_EVENT_TYPE && number < FIRST_POOL_TYPE)
        return "jdk.jfr.Event";
    return types[number].is_annotation ? "java.lang.annotation.Annotation" : NULL;
}

static void put_type(struct tree *tree, enum jfr_type_number number)
{
    const struct type *type = &types[number];
    struct decimal id = to_decimal(jfr_type_id(number, tree->stamp));
    size_t fields = 0;
    while (type->fields[fields].name)
        fields++;
    size_t notes = (type->label != NULL) + (type->categories[0] != NULL) + type->is_content_type;
    put_element(tree, "class",
                ATTRIBUTES({"name", type->name}, {"id", id.text},
                           {"superType", supertype_of(number)},
                           {"simpleType", type->is_simple ? "true" : NULL}),
                fields + notes);
    for (size_t i = 0; i < fields; i++)
        put_field(tree, &type->fields[i]);
    if (type->label)
        put_annotation(tree, TYPE_LABEL, type->label);
    if (type->categories[0])
        put_categories(tree, type->categories);
    if (type->is_content_type)
        put_annotation(tree, TYPE_CONTENT_TYPE, NULL);
}

/* Describes the types below `end`. */
static void put_event(struct jfr_buffer *out, uint64_t stamp, enum jfr_type_number end,
                      const struct attribute *region)
{
    struct tree tree = {.stamp = stamp};
    put_element(&tree, "root", NULL, 2);
    put_element(&tree, "metadata", NULL, end - TYPE_BOOLEAN);
    for (enum jfr_type_number type = TYPE_BOOLEAN; type < end; type++)
        put_type(&tree, type);
    put_element(&tree, "region", region, 0);

    size_t start = jfr_begin_event(out, TYPE_METADATA);
    jfr_put_number(out, 0);     /* start time */
    jfr_put_number(out, 0);     /* duration */
    jfr_put_number(out, stamp); /* the JDK skips metadata that has the id of the one before */
    jfr_put_number(out, tree.indexes.count);
    jfr_put_buffer(out, &tree.strings);
    jfr_put_buffer(out, &tree.elements);
    jfr_end_event(out, start);

    jfr_intern_clear(&tree.indexes);
    jfr_buffer_clear(&tree.strings);
    jfr_buffer_clear(&tree.elements);
    jfr_buffer_clear(&tree.key);
}

void jfr_put_metadata(struct jfr_buffer *out, uint64_t stamp)
{
    struct tm local = {0};
    localtime_r(&(time_t){time(NULL)}, &local);
    struct decimal offset_ms = to_decimal(local.tm_gmtoff * 1000);
    put_event(out, stamp, TYPE_COUNT,
              ATTRIBUTES({"locale", "en_US"}, {"gmtOffset", offset_ms.text}));
}

/* JMC needs at least one type. */
void jfr_put_bare_metadata(struct jfr_buffer *out)
{
    put_event(out, 0, TYPE_BOOLEAN + 1, NULL);
}

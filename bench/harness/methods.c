/* The table of methods. It only grows, and lasts as long as the process. */
#include "methods.h"
#include "harness.h"
#include "names.h"
#include "random.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 20 };

/* Open addressing. A run judges tens of millions of frames, which a search tree makes slow. */
typedef struct {
    size_t count;
    struct Slot {
        uintptr_t key;
        Method *method;
    } slots[SLOTS];
} Index;

typedef void (*ClassVisitor)(jvmtiEnv *, jclass);

static jvmtiEnv *index_env;
static Index by_id, by_native_key;
static pthread_mutex_t capture_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_frozen;

static struct Slot *find(Index *index, uintptr_t key)
{
    uint64_t state = key;
    size_t at = random_next(&state) % SLOTS;
    while (index->slots[at].method && index->slots[at].key != key)
        at = (at + 1) % SLOTS;
    return &index->slots[at];
}

static void insert(Index *index, uintptr_t key, Method *method)
{
    if (++index->count > SLOTS / 2)
        die("too many methods", "make the run shorter");
    *find(index, key) = (struct Slot){key, method};
}

static void add(Method *method, uintptr_t native_key)
{
    insert(&by_id, (uintptr_t)method->id, method);
    insert(&by_native_key, native_key, method);
}

/* One Method, with only its id, for each of the class's. None if it is not prepared yet. */
static Method *list_methods(jvmtiEnv *jvmti, jclass class, jint *count)
{
    jmethodID *ids;
    if ((*jvmti)->GetClassMethods(jvmti, class, count, &ids)) {
        *count = 0;
        return NULL;
    }
    Method *methods = *count ? allocate(*count, sizeof *methods) : NULL;
    for (int i = 0; i < *count; i++)
        methods[i].id = ids[i];
    (*jvmti)->Deallocate(jvmti, (unsigned char *)ids);
    return methods;
}

static void visit_all_classes(jvmtiEnv *jvmti, ClassVisitor visit)
{
    jint count;
    jclass *classes;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes))
        die("JVMTI failed", "GetLoadedClasses");
    for (int i = 0; i < count; i++)
        visit(jvmti, classes[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

void methods_make_ids(jvmtiEnv *jvmti, jclass class)
{
    jint count;
    free(list_methods(jvmti, class, &count));
}

void methods_make_all_ids(jvmtiEnv *jvmti)
{
    visit_all_classes(jvmti, methods_make_ids);
}

static void index_class(jvmtiEnv *jvmti, jclass class)
{
    jint count;
    Method *methods = list_methods(jvmti, class, &count);
    /* In HotSpot 8 to 25 a jmethodID points to its method's address. */
    for (int i = 0; i < count; i++)
        add(&methods[i], *(const uintptr_t *)methods[i].id);
}

void methods_index(jvmtiEnv *jvmti)
{
    index_env = jvmti;
    visit_all_classes(jvmti, index_class);
}

/* The format is that of the JVM specification, section 4.4. */
static const unsigned char **index_pool(const unsigned char *bytes, jint count)
{
    enum { UTF8 = 1, LONG = 5, DOUBLE = 6 };
    static const int sizes[] = {[3] = 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, [15] = 4, 3, 5, 5, 3, 3};
    const unsigned char **entries = allocate(count, sizeof *entries);
    for (int i = 1; i < count; i++) {
        int tag = *bytes;
        entries[i] = bytes;
        bytes += tag == UTF8 ? 3 + (bytes[1] << 8 | bytes[2]) : sizes[tag];
        i += tag == LONG || tag == DOUBLE;
    }
    return entries;
}

/* `methods` are of one class, and share its name and its constant pool. */
static void load_details(jvmtiEnv *jvmti, Method *methods, jint count)
{
    jclass class;
    char *holder;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, methods->id, &class) ||
        (*jvmti)->GetClassSignature(jvmti, class, &holder, NULL))
        die("JVMTI failed", "to describe one of its own classes");
    jint pool_count = 0, size;
    unsigned char *bytes;
    const unsigned char **pool = NULL;
    /* JDK 8 crashes when asked for the patched constant pool of a lambda form. */
    if (!strstr(holder, "java/lang/invoke/LambdaForm$") &&
        !(*jvmti)->GetConstantPool(jvmti, class, &pool_count, &size, &bytes))
        pool = index_pool(bytes, pool_count);
    for (Method *method = methods; method < methods + count; method++) {
        if ((*jvmti)->GetMethodName(jvmti, method->id, &method->name, &method->signature, NULL) ||
            (*jvmti)->IsMethodNative(jvmti, method->id, &method->is_native))
            die("JVMTI failed", "to describe one of its own methods");
        (*jvmti)->GetBytecodes(jvmti, method->id, &method->code_size, &method->code);
        method->holder = holder;
        method->pool = pool;
        method->pool_count = pool_count;
    }
}

void methods_capture(jvmtiEnv *jvmti, jclass class)
{
    jint count;
    Method *methods = list_methods(jvmti, class, &count);
    if (!methods)
        return;
    load_details(jvmti, methods, count);
    pthread_mutex_lock(&capture_lock);
    for (Method *method = methods; !is_frozen && method < methods + count; method++)
        add(method, names_of_method(method->holder, method->name, method->signature));
    pthread_mutex_unlock(&capture_lock);
}

void methods_capture_all(jvmtiEnv *jvmti)
{
    visit_all_classes(jvmti, methods_capture);
}

void methods_freeze(void)
{
    pthread_mutex_lock(&capture_lock);
    is_frozen = true;
    pthread_mutex_unlock(&capture_lock);
}

static const Method *with_details(Method *method)
{
    if (method && !method->name)
        load_details(index_env, method, 1);
    return method;
}

const Method *method_by_id(uintptr_t id)
{
    return with_details(find(&by_id, id)->method);
}

const Method *method_by_native_key(uintptr_t key)
{
    return with_details(find(&by_native_key, key)->method);
}

/* The table of methods. It is built once, at exit, and lasts as long as the process. */
#include "methods.h"
#include "harness.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static jvmtiEnv *index_env;
static void *by_id, *by_address; /* two search trees of the same Methods */

static int compare_ids(const void *a, const void *b)
{
    jmethodID x = ((const Method *)a)->id, y = ((const Method *)b)->id;
    return (x > y) - (x < y);
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t x = ((const Method *)a)->address, y = ((const Method *)b)->address;
    return (x > y) - (x < y);
}

static void visit_class(jvmtiEnv *jvmti, jclass class, void (*visit)(jmethodID))
{
    jint count;
    jmethodID *ids;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &ids))
        return; /* not prepared yet */
    for (int i = 0; visit && i < count; i++)
        visit(ids[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)ids);
}

static void visit_all_classes(jvmtiEnv *jvmti, void (*visit)(jmethodID))
{
    jint count;
    jclass *classes;
    if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes))
        die("JVMTI failed", "GetLoadedClasses");
    for (int i = 0; i < count; i++)
        visit_class(jvmti, classes[i], visit);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}

void methods_make_ids(jvmtiEnv *jvmti, jclass class)
{
    visit_class(jvmti, class, NULL);
}

void methods_make_all_ids(jvmtiEnv *jvmti)
{
    visit_all_classes(jvmti, NULL);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        die("out of memory", "for the table of methods");
    return memory;
}

static void add_method(jmethodID id)
{
    Method *method = allocate(1, sizeof *method);
    method->id = id;
    method->address = *(const uintptr_t *)id; /* how HotSpot 8 to 25 represents a jmethodID */
    tsearch(method, &by_id, compare_ids);
    tsearch(method, &by_address, compare_addresses);
}

void methods_index(jvmtiEnv *jvmti)
{
    index_env = jvmti;
    visit_all_classes(jvmti, add_method);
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

static void load_details(jvmtiEnv *jvmti, Method *method)
{
    jclass holder;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method->id, &holder) ||
        (*jvmti)->GetClassSignature(jvmti, holder, &method->holder, NULL) ||
        (*jvmti)->GetMethodName(jvmti, method->id, &method->name, NULL, NULL) ||
        (*jvmti)->IsMethodNative(jvmti, method->id, &method->is_native))
        die("JVMTI failed", "to describe one of its own methods");
    if (strstr(method->holder, "java/lang/invoke/LambdaForm$"))
        return; /* JDK 8 crashes when asked for the patched constant pool of these classes */
    jint size;
    unsigned char *pool;
    if (!(*jvmti)->GetBytecodes(jvmti, method->id, &method->code_size, &method->code) &&
        !(*jvmti)->GetConstantPool(jvmti, holder, &method->pool_count, &size, &pool))
        method->pool = index_pool(pool, method->pool_count);
}

static const Method *with_details(Method **found)
{
    if (!found)
        return NULL;
    if (!(*found)->name)
        load_details(index_env, *found);
    return *found;
}

const Method *method_by_id(uintptr_t id)
{
    return with_details(tfind(&(Method){.id = (jmethodID)id}, &by_id, compare_ids));
}

const Method *method_by_address(uintptr_t address)
{
    return with_details(tfind(&(Method){.address = address}, &by_address, compare_addresses));
}

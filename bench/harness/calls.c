/* Decides from a caller's bytecode whether it can have made a call. */
#include "methods.h"

#include <string.h>

enum { UTF8 = 1, METHOD_REF = 10, INTERFACE_METHOD_REF = 11 };
enum { INVOKEVIRTUAL = 0xb6, INVOKEINTERFACE = 0xb9, INVOKEDYNAMIC = 0xba };

static int u2(const unsigned char *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

static bool utf8_is(const unsigned char *entry, const char *text)
{
    size_t length = strlen(text);
    return entry && *entry == UTF8 && (size_t)u2(entry + 1) == length &&
           !memcmp(entry + 3, text, length);
}

static bool is_throwable_constructor(const Method *method)
{
    return !strcmp(method->name, "<init>") &&
           (strstr(method->holder, "Exception;") || strstr(method->holder, "Error;"));
}

/* The JVM calls these on its own, at bytecodes that do not name them. It links a native method
 * with findNative, and under -Xcomp does so before that method has a frame. */
static bool is_upcall(const Method *method)
{
    static const char *const names[] = {"<clinit>", "loadClass", "checkPackageAccess", "addClass",
                                        "findNative"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!strcmp(method->name, names[i]))
            return true;
    return !strcmp(method->holder, "Ljava/lang/invoke/MethodHandleNatives;") ||
           !strcmp(method->holder, "Ljava/lang/ref/Finalizer;") || is_throwable_constructor(method);
}

static bool mentions(const Method *caller, const char *name)
{
    for (int i = 1; i < caller->pool_count; i++)
        if (utf8_is(caller->pool[i], name))
            return true;
    return false;
}

static bool invokes(const Method *caller, jint bci, const char *name)
{
    if (bci + 2 >= caller->code_size)
        return false;
    const unsigned char *at = caller->code + bci, **pool = caller->pool;
    if (*at == INVOKEDYNAMIC)
        return true;
    if (*at < INVOKEVIRTUAL || *at > INVOKEINTERFACE || u2(at + 1) >= caller->pool_count)
        return false;
    const unsigned char *ref = pool[u2(at + 1)];
    if (!ref || (*ref != METHOD_REF && *ref != INTERFACE_METHOD_REF))
        return false;
    const unsigned char *class_name = pool[u2(pool[u2(ref + 1)] + 1)];
    const unsigned char *method_name = pool[u2(pool[u2(ref + 3)] + 1)];
    return utf8_is(method_name, name) || utf8_is(class_name, "java/lang/invoke/MethodHandle") ||
           utf8_is(class_name, "java/lang/invoke/VarHandle");
}

bool method_can_call(const Method *caller, jint bci, const Method *callee)
{
    /* Else any run of a virtual thread's outermost frames could be missing. */
    if (!strcmp(caller->name, "enterSpecial"))
        return !strcmp(callee->name, "enter") && !strcmp(callee->holder, caller->holder);
    if (caller->is_native || !caller->pool)
        return true;
    /* C2's own debug records sometimes lack the bci. */
    bool is_named = bci < 0 ? mentions(caller, callee->name) : invokes(caller, bci, callee->name);
    return is_named || is_upcall(callee);
}

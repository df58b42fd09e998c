#include "chain/unsafe.h"

#include "chain/stretch.h"

static bool starts_with(sf_reader *reader, sf_range text, const char *prefix)
{
    return text.size >= strlen(prefix) && sf_read_starts_with(reader, text.begin, prefix);
}

static bool ends_with(sf_reader *reader, sf_range text, const char *suffix)
{
    return text.size >= strlen(suffix) &&
           sf_read_starts_with(reader, text.begin + text.size - strlen(suffix), suffix);
}

static bool equals(sf_reader *reader, sf_range text, const char *other)
{
    return text.size == strlen(other) && starts_with(reader, text, other);
}

static unsigned access_by_name(sf_reader *reader, sf_range name)
{
    if (starts_with(reader, name, "compareAnd") || starts_with(reader, name, "weakCompareAnd"))
        return ACCESS_COMPARE_AND_SET;
    if (starts_with(reader, name, "getAnd"))
        return ACCESS_EXCHANGE;
    if (starts_with(reader, name, "get"))
        return ACCESS_LOAD;
    return starts_with(reader, name, "put") ? ACCESS_STORE : 0;
}

/* These have bytecode, which C1 does not use. The unaligned ones that take a byte order are plain
 * wrappers. */
static bool is_replaced(sf_reader *reader, const sf_method_names *names)
{
    static const char *const exchanges[] = {"getAndAddInt",    "getAndAddLong",
                                            "getAndSetInt",    "getAndSetLong",
                                            "getAndSetObject", "getAndSetReference"};
    for (size_t i = 0; i < sizeof exchanges / sizeof *exchanges; i++)
        if (equals(reader, names->name, exchanges[i]))
            return true;
    sf_range to_result = {names->signature.begin, names->signature.size - 1};
    return ends_with(reader, names->name, "Unaligned") && !ends_with(reader, to_result, "Z)");
}

/* Once the work moves to the internal class, or to a newer name, the old method calls the new. */
static bool is_wrapper(sf_reader *reader, const sf_method *method)
{
    enum { LONGEST_WRAPPER = 16 }; /* an exchange of its own has a loop */
    return method->code.size <= LONGEST_WRAPPER && !sf_method_is_native(reader, method);
}

unsafe_method unsafe_method_of(sf_reader *reader, const sf_method *method)
{
    sf_method_names names;
    if (!sf_method_find_names(reader, method, &names) ||
        !(equals(reader, names.class_name, "sun/misc/Unsafe") ||
          equals(reader, names.class_name, "jdk/internal/misc/Unsafe")))
        return (unsafe_method){0};
    unsafe_method found = {.is_raw = starts_with(reader, names.signature, "(J")};
    if (found.is_raw || starts_with(reader, names.signature, "(Ljava/lang/Object;J"))
        found.access = access_by_name(reader, names.name);
    bool only_passes_on = found.access == ACCESS_EXCHANGE && is_wrapper(reader, method);
    found.is_intrinsic = found.access && (sf_method_is_native(reader, method) ||
                                          (is_replaced(reader, &names) && !only_passes_on));
    return found;
}

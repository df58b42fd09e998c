#include "arch/rule.h"

#include "safe/hints.h"

/* One copy, because the code that uses it most runs cold. */
SF_HOT SF_OWN_FRAME sf_place sf_place_plus(sf_place place, int64_t bytes)
{
    if (bytes == 0 || !sf_place_is_known(place))
        return place;
    if (place.loads == 0) {
        int32_t sum;
        if (__builtin_add_overflow(place.offset, bytes, &sum))
            return sf_place_unknown();
        return (sf_place){.bits = place.bits + (uint64_t)bytes * SF_PLACE_UNIT(offset)};
    }
    if (place.loads == SF_MAX_LOADS || bytes % SF_WORD != 0)
        return sf_place_unknown();
    int8_t *words = &place.after[place.loads - 1];
    return __builtin_add_overflow(*words, bytes / SF_WORD, words) ? sf_place_unknown() : place;
}

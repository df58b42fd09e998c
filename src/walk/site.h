/* A site is all that a walk needs to know about one pc: which frames it stands for, and the rule
 * that leads to its caller. Finding a site is slow and reads much of the JVM; applying one is fast
 * and reads only the stack. A site depends on nothing but the code, so it is cached, and a walk
 * from a wrong context cannot leave a wrong site behind. */
#ifndef SF_WALK_SITE_H
#define SF_WALK_SITE_H

#include "arch/rule.h"
#include "hotspot/code_cache.h"
#include "walk/source.h"

#include <surefoot/surefoot.h>

/* The result of a step that does not end the walk. Other results are of type surefoot_end. */
enum { SF_GO_ON = -1 };

/* How the walk came to a pc, which says how much is known about the frame. */
typedef enum {
    SF_INTERRUPTED = SF_KEY_INTERRUPTED, /* any instruction; all registers are known */
    SF_RETURN = SF_KEY_RETURN,           /* C code or a stub returns here; sp may be anywhere */
    SF_FULL_FRAME = SF_KEY_FULL_FRAME,   /* Java code returns here, or an anchor points here */
} sf_arrival;

typedef enum {
    SF_SITE_COMPILED,         /* Java frames; the caller is `frame_size` bytes up */
    SF_SITE_COMPILED_BY_RULE, /* Java frames; the frame is partly built, or sp is moved */
    SF_SITE_COARSE,           /* likewise by rule; what is inlined here is unknown */
    SF_SITE_HANDLER, /* for deoptimization or an exception; the rule gives the frame's true pc */
    SF_SITE_INTERPRETED,  /* rule.fp gives an interpreter frame */
    SF_SITE_METHOD_ENTRY, /* the interpreter is entered; the method is in a register */
    SF_SITE_STUB,
    SF_SITE_CALL_STUB,     /* C called Java; the older Java frames' anchor is in a wrapper */
    SF_SITE_UPCALL_STUB,   /* likewise, and it is `anchor_offset` bytes above sp */
    SF_SITE_ENTER_SPECIAL, /* a continuation's entry is at sp */
    SF_SITE_YIELD,         /* by rule; the frames below may be frozen already */
    SF_SITE_BEFORE_THAW,   /* the frames up to the entry are all frozen */
    SF_SITE_IN_THAW,       /* some of them are on their way to the stack */
    SF_SITE_C,
    /* In a library that stays. One of sp and fp is the base of the caller's sp, and of the slots of
     * its pc and, unless that is unchanged, its fp. */
    SF_SITE_PLAIN_C,
    SF_SITE_C_WITHOUT_RULE,
    SF_SITE_C_OUTERMOST,
    SF_SITE_SIGNAL, /* the caller is the context that a signal interrupted */
} sf_site_kind;

/* What shows that a cached site is still about the same code. */
typedef enum {
    SF_VALID_FOR_EVER,
    SF_VALID_WITH_NMETHOD, /* `owner` bytes below the pc is a blob with the same stamp */
    SF_VALID_WITH_STUB,    /* likewise */
    SF_VALID_WITH_MODULE,  /* `identity` has the same stamp, and the code is as it was */
    SF_VALID_ONCE,
} sf_validity;

/* A site holds its first frames. The rest follow in further cache lines, called parts. */
enum { SF_FRAMES_BESIDE_SIZE = 2, SF_FRAMES_BESIDE_RULE = 1, SF_FRAMES_IN_PART = 3 };

/* A kept slot is a negative number of words from the caller's sp, or one of these. Beyond the last,
 * it counts words from the frame's own sp. */
enum { SF_KEPT_LOST = 0, SF_KEPT_UNCHANGED = 1, SF_KEPT_AT_SP = 2 };

typedef struct {
    uint8_t kind;     /* sf_site_kind */
    uint8_t validity; /* sf_validity */
    union {
        uint16_t java_frame_count;
        uint16_t identity_size;
    };
    uint32_t owner;
    union {
        struct {
            uint64_t frame_size;
            surefoot_frame frames[SF_FRAMES_BESIDE_SIZE];
        };
        struct {
            sf_rule rule;
            union {
                surefoot_frame frame;
                uint32_t anchor_offset;
                struct {
                    union {
                        uintptr_t identity;
                        uintptr_t stretch_begin; /* in a library that stays */
                    };
                    union {
                        uint32_t code;
                        uint32_t stretch_size; /* of the code that has the same rule */
                    };
                    /* C code and stubs: where the caller's kept registers are */
                    int8_t kept_slots[SF_KEPT_REGISTERS];
                };
            };
        };
    };
    uint32_t stamp; /* kept in the cache line's header */
} sf_site;

_Static_assert(offsetof(sf_site, stamp) == sizeof(uint64_t[SF_PAYLOAD_WORDS]), "one cache line");

static inline void sf_site_keeps_registers(sf_site *site, bool keeps)
{
    memset(site->kept_slots, keeps ? SF_KEPT_UNCHANGED : SF_KEPT_LOST, sizeof site->kept_slots);
}

void sf_site_set_row(sf_site *site, const sf_row *row);

/* Each of these returns SF_GO_ON, or why there is no site. The first is for SF_FULL_FRAME, and the
 * second for the other arrivals. */
int sf_site_of_call_in_nmethod(sf_source *source, const sf_blob *blob, uintptr_t pc, sf_site *site);
int sf_site_in_nmethod(sf_source *source, const sf_blob *blob, uintptr_t pc, sf_arrival arrival,
                       sf_site *site);
int sf_site_in_library(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site);
int sf_site_learn(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site);

/* For a return address in a continuation's frames. It never looks ahead, and so needs less stack.
 */
int sf_site_of_frozen(sf_source *source, uintptr_t pc, sf_site *site);

/* Some blobs are filled with stubs one by one, long after they get their stamp. */
static inline uint32_t sf_stub_code_at(uintptr_t pc)
{
    return (uint32_t)sf_int_at(pc - pc % sizeof(uint32_t));
}

bool sf_site_module_is_loaded(sf_source *source, uintptr_t pc, const sf_site *site);

static inline bool sf_site_is_valid(sf_source *source, uintptr_t pc, const sf_site *site)
{
    uintptr_t blob = pc - site->owner;
    if (site->validity == SF_VALID_WITH_NMETHOD)
        return sf_nmethod_is_same(blob, pc, site->stamp);
    if (site->validity == SF_VALID_WITH_STUB)
        return sf_stub_stamp(blob) == site->stamp && sf_blob_holds(blob, pc) &&
               sf_stub_code_at(pc) == site->code;
    return site->validity == SF_VALID_FOR_EVER || sf_site_module_is_loaded(source, pc, site);
}

SF_INLINE bool sf_site_recall(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site)
{
    uint64_t key = sf_key(source, (sf_key_kind)arrival, pc);
    return source->cache && sf_cache_get(source->cache, key, &site->stamp, site) &&
           sf_site_is_valid(source, pc, site);
}

static inline int sf_site_find(sf_source *source, uintptr_t pc, sf_arrival arrival, sf_site *site)
{
    if (pc >> SF_ADDRESS_BITS)
        return SUREFOOT_END_UNKNOWN_CODE;
    return sf_site_recall(source, pc, arrival, site) ? SF_GO_ON
                                                     : sf_site_learn(source, pc, arrival, site);
}

static inline unsigned sf_site_first_room(sf_site_kind kind)
{
    return kind == SF_SITE_COMPILED ? SF_FRAMES_BESIDE_SIZE : SF_FRAMES_BESIDE_RULE;
}

static inline uint64_t sf_part_key(const sf_source *source, uintptr_t pc, sf_arrival arrival,
                                   unsigned part)
{
    return sf_key(source, (sf_key_kind)arrival, pc) | (uint64_t)part << SF_KEY_PART_SHIFT;
}

bool sf_site_learn_part(sf_source *source, uintptr_t pc, sf_arrival arrival, const sf_site *site,
                        unsigned part, surefoot_frame frames[SF_FRAMES_IN_PART]);

/* Parts count from 1. */
static inline bool sf_site_find_part(sf_source *source, uintptr_t pc, sf_arrival arrival,
                                     const sf_site *site, unsigned part,
                                     surefoot_frame frames[SF_FRAMES_IN_PART])
{
    uint32_t stamp = 0;
    return (source->cache &&
            sf_cache_get(source->cache, sf_part_key(source, pc, arrival, part), &stamp, frames) &&
            stamp == site->stamp) ||
           sf_site_learn_part(source, pc, arrival, site, part, frames);
}

#endif

#include "chain/stretch.h"

#include "chain/operation.h"

enum { MAX_INSTRUCTIONS = 1000 };

static operation operation_in(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc)
{
    bool is_inside = pc >= nmethod->blob.code.begin && pc < nmethod->call_stubs;
    return is_inside ? operation_at(reader, pc) : (operation){0};
}

/* After a branch, an instruction may be part of a loop or a slow path within one operation. A card
 * of the garbage collector is addressed like an Unsafe byte. It cannot be the one to fault, since
 * the store that it marks comes first, but it can follow. */
static void count(stretch *s, const operation *in, bool has_branched)
{
    s->has_later_code = true;
    s->later += in->uses_data;
    if (!(in->access & ~ACCESS_COMPARE_AND_SET))
        return;
    s->later_unsafe += in->form == ADDRESS_UNSAFE && !in->moves_a_byte && !has_branched;
    s->later_bare += in->form != ADDRESS_DISPLACED;
    s->later_displaced += in->form == ADDRESS_DISPLACED;
}

stretch stretch_from(sf_reader *reader, const sf_nmethod *nmethod, uintptr_t pc, bool follows_jumps)
{
    stretch s = {.end = STRETCH_LOST};
    sf_record record = sf_nmethod_record_from(reader, nmethod, pc + 1);
    bool has_branched = false;
    for (int i = 0; i < MAX_INSTRUCTIONS; i++) {
        operation in = operation_in(reader, nmethod, pc);
        if (!in.length || (i == 0 && !in.uses_data))
            break;
        if (i == 0)
            s = (stretch){.access = in.access, .form = in.form};
        else
            count(&s, &in, has_branched);
        has_branched |= in.flow == BRANCHES;
        pc += in.length;
        if (in.flow == RETURNS || in.flow == IS_LOST) {
            s.end = in.flow == RETURNS ? STRETCH_TO_RETURN : STRETCH_LOST;
            break;
        }
        /* The record of a safepoint poll marks its start, and displaces that of the code before. */
        s.ends_in_jump = in.flow == JUMPS && pc == record.pc && !follows_jumps &&
                         !operation_in(reader, nmethod, pc).is_poll;
        if (in.flow == JUMPS && !s.ends_in_jump) {
            if (in.target < pc || in.target > record.pc || follows_jumps) {
                s.has_strayed = true;
                record = sf_nmethod_record_from(reader, nmethod, in.target + 1);
            }
            pc = in.target;
        }
        if (pc == record.pc) {
            s.end = STRETCH_TO_RECORD;
            s.scope = record.scope;
            break;
        }
    }
    return s;
}

/* Runs call frame instructions. Of the table that they describe, only a few columns are kept: the
 * frame address (CFA), which is the caller's sp, the return address, fp and the kept registers. */
#include "native/dwarf.h"
#include "native/eh_frame.h"

enum { MAX_REMEMBERED = 4 };

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC = 0x01,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_NEGATE_RA_STATE = 0x2d, /* the return address is signed, or no longer */
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_ADVANCE_LOC = 0x40, /* these three have an operand in their low six bits */
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

/* While the program runs, two made-up registers stand for the CFA, which may yet change, and for a
 * value that the table calls undefined. */
enum { THE_CFA = SF_REGISTERS + 1, UNDEFINED };

typedef struct {
    const sf_fde *fde;
    uintptr_t location, target;
    uintptr_t row_begin;
    bool has_used_target; /* an expression may depend on the very address */
    sf_row row, initial;
    sf_row remembered[MAX_REMEMBERED];
    unsigned remembered_count;
} machine;

/* NULL for a column that is not kept. */
static sf_place *column_of(const machine *m, sf_row *row, uint64_t column)
{
    if (column == m->fde->return_column)
        return &row->rule.pc;
    unsigned reg = sf_register_from_dwarf(column), index = sf_kept_index(reg);
    return reg == SF_FP ? &row->rule.fp : index < SF_KEPT_REGISTERS ? &row->kept[index] : NULL;
}

static void set_column(machine *m, uint64_t column, sf_place place)
{
    sf_place *to = column_of(m, &m->row, column);
    if (to)
        *to = place;
}

static void restore_column(machine *m, uint64_t column)
{
    const sf_place *initial = column_of(m, &m->initial, column);
    if (initial)
        set_column(m, column, *initial);
}

static int64_t take_scaled(const machine *m, sf_cursor *program, bool is_signed)
{
    uint64_t units = is_signed ? (uint64_t)sf_dwarf_signed(program) : sf_dwarf_unsigned(program);
    return (int64_t)(units * (uint64_t)m->fde->data_unit);
}

static sf_place cfa_plus(int64_t offset)
{
    return sf_place_plus((sf_place){.reg = THE_CFA}, offset);
}

static sf_place take_register(sf_cursor *program)
{
    return sf_place_of(sf_register_from_dwarf(sf_dwarf_unsigned(program)));
}

static sf_place take_expression(machine *m, sf_cursor *program, sf_place first)
{
    m->has_used_target = true;
    return sf_dwarf_expression(program, m->target, first);
}

/* The instructions that name a column and then say where its value is. */
static void define_column(machine *m, sf_cursor *program, unsigned op)
{
    uint64_t column = sf_dwarf_unsigned(program);
    bool is_signed = op == CFA_OFFSET_EXTENDED_SF || op == CFA_VAL_OFFSET_SF;
    sf_place place;
    if (op == CFA_UNDEFINED)
        place = (sf_place){.reg = UNDEFINED};
    else if (op == CFA_SAME_VALUE)
        place = sf_place_of(sf_register_from_dwarf(column));
    else if (op == CFA_REGISTER)
        place = take_register(program);
    else if (op == CFA_EXPRESSION || op == CFA_VAL_EXPRESSION)
        place = take_expression(m, program, cfa_plus(0));
    else
        place = cfa_plus(take_scaled(m, program, is_signed));
    bool in_memory =
        op == CFA_OFFSET_EXTENDED || op == CFA_OFFSET_EXTENDED_SF || op == CFA_EXPRESSION;
    set_column(m, column, in_memory ? sf_place_load(place) : place);
}

static void define_cfa(machine *m, sf_cursor *program, unsigned op)
{
    bool keeps_register = op == CFA_DEF_CFA_OFFSET || op == CFA_DEF_CFA_OFFSET_SF;
    sf_place reg = keeps_register ? sf_place_of(m->row.rule.sp.reg) : take_register(program);
    int64_t offset = m->row.rule.sp.offset;
    if (op == CFA_DEF_CFA_SF || op == CFA_DEF_CFA_OFFSET_SF)
        offset = take_scaled(m, program, true);
    else if (op != CFA_DEF_CFA_REGISTER)
        offset = (int64_t)sf_dwarf_unsigned(program);
    m->row.rule.sp = sf_place_plus(reg, offset);
}

static void remember_or_restore(machine *m, sf_cursor *program, unsigned op)
{
    if (op == CFA_REMEMBER_STATE && m->remembered_count < MAX_REMEMBERED)
        m->remembered[m->remembered_count++] = m->row;
    else if (op == CFA_RESTORE_STATE && m->remembered_count > 0)
        m->row = m->remembered[--m->remembered_count];
    else
        program->failed = true;
}

static void execute(machine *m, sf_cursor *program, unsigned op)
{
    unsigned operand = op & 0x3f;
    switch (op > 0x3f ? op - operand : op) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        break;
    case CFA_ADVANCE_LOC:
        m->location += operand * m->fde->code_unit;
        break;
    case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
        m->location +=
            sf_cursor_take(program, 1U << (op - CFA_ADVANCE_LOC1) % 4) * m->fde->code_unit;
        break;
    case CFA_SET_LOC:
        m->location = sf_dwarf_pointer(program, m->fde->pointer_encoding);
        break;
    case CFA_OFFSET:
        set_column(m, operand, sf_place_load(cfa_plus(take_scaled(m, program, false))));
        break;
    case CFA_RESTORE:
        restore_column(m, operand);
        break;
    case CFA_RESTORE_EXTENDED:
        restore_column(m, sf_dwarf_unsigned(program));
        break;
    case CFA_OFFSET_EXTENDED:
    case CFA_UNDEFINED ... CFA_REGISTER:
    case CFA_EXPRESSION ... CFA_OFFSET_EXTENDED_SF:
    case CFA_VAL_OFFSET ... CFA_VAL_EXPRESSION:
        define_column(m, program, op);
        break;
    case CFA_DEF_CFA ... CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_SF ... CFA_DEF_CFA_OFFSET_SF:
        define_cfa(m, program, op);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        m->row.rule.sp = take_expression(m, program, sf_place_unknown());
        break;
    case CFA_REMEMBER_STATE ... CFA_RESTORE_STATE:
        remember_or_restore(m, program, op);
        break;
    case CFA_GNU_ARGS_SIZE:
        sf_dwarf_unsigned(program);
        break;
    default:
        program->failed = true;
    }
}

static bool run(machine *m, sf_cursor *program)
{
    while (sf_cursor_has_more(program) && m->location <= m->target) {
        execute(m, program, (unsigned)sf_cursor_take(program, 1));
        m->row_begin = m->location <= m->target ? m->location : m->row_begin;
    }
    return !program->failed;
}

/* Replaces the made-up registers. */
static sf_place resolve(sf_place place, sf_place cfa)
{
    if (place.reg != THE_CFA)
        return place.reg < SF_REGISTERS ? place : sf_place_unknown();
    sf_place result = sf_place_plus(cfa, place.offset);
    for (unsigned i = 0; i < place.loads; i++) {
        int64_t words = i < SF_MAX_LOADS - 1 ? place.after[i] : 0;
        result = sf_place_plus(sf_place_load(result), words * SF_WORD);
    }
    return result;
}

static sf_range stretch_of_row(const machine *m)
{
    uintptr_t end = m->fde->function.begin + m->fde->function.size;
    if (m->location > m->target && m->location < end)
        end = m->location;
    return (sf_range){m->row_begin, m->has_used_target ? 0 : end - m->row_begin};
}

sf_unwind sf_fde_rule(sf_fde *fde, uintptr_t address, sf_row *row, sf_range *stretch)
{
    machine m = {.fde = fde,
                 .location = fde->function.begin,
                 .row_begin = fde->function.begin,
                 .target = address};
    /* Until the table says otherwise, a link register holds the return address. */
    m.row.rule = (sf_rule){sf_place_of(sf_register_from_dwarf(fde->return_column)),
                           sf_place_unknown(), sf_place_of(SF_FP)};
    for (unsigned i = 0; i < SF_KEPT_REGISTERS; i++)
        m.row.kept[i] = sf_place_of(sf_kept_register(i));
    m.initial = m.row;
    if (!run(&m, &fde->shared_program))
        return SF_UNWIND_NOTHING;
    m.initial = m.row;
    if (!run(&m, &fde->program))
        return SF_UNWIND_NOTHING;
    if (m.row.rule.pc.reg == UNDEFINED)
        return SF_UNWIND_OUTERMOST;
    sf_place cfa = m.row.rule.sp;
    if (SF_HAS_BACK_CHAIN) {
        cfa = cfa.reg == SF_FP ? sf_place_of(SF_FP) : cfa;
        m.row.rule.fp = sf_place_load(cfa_plus(0));
    }
    row->rule = (sf_rule){resolve(m.row.rule.pc, cfa), cfa, resolve(m.row.rule.fp, cfa)};
    for (unsigned i = 0; i < SF_KEPT_REGISTERS; i++)
        row->kept[i] = resolve(m.row.kept[i], cfa);
    *stretch = stretch_of_row(&m);
    bool usable = sf_place_is_known(row->rule.pc) && sf_place_is_known(cfa);
    return usable ? SF_UNWIND_CALLER : SF_UNWIND_NOTHING;
}

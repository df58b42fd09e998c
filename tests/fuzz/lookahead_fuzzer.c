/* The input is the struct `settings`, then machine code. */
#include "fuzz.h"

#include "arch/lookahead.h"
#include "decode.h"

typedef struct {
    uint8_t kind, frame_words, start;
    uint8_t record_spacing; /* compiled code: bytes between the points of a full frame, or 0 */
    uint8_t split;          /* stubs: where a second stub begins, or 0 */
} settings;

static sf_range second_stub;

static uintptr_t next_full_frame(const sf_code *code, sf_reader *reader, uintptr_t pc)
{
    (void)reader;
    assert(sf_range_has(code->range, pc));
    unsigned spacing = ((const settings *)code->owner)->record_spacing;
    return spacing ? pc - pc % spacing + spacing : 0;
}

static sf_range code_at(sf_reader *reader, uintptr_t target)
{
    (void)reader;
    return sf_range_has(second_stub, target) ? second_stub : (sf_range){0};
}

static uint64_t look_ahead(sf_reader *reader, const void *described)
{
    const sf_code *code = described;
    uintptr_t pc = FUZZ_MEMORY + ((const settings *)code->owner)->start % code->range.size;
    sf_row row;
    sf_ahead found = sf_look_ahead(reader, code, pc, &row);
    assert(found <= SF_AHEAD_INTERPRETER_FRAME);
    assert(found <= SF_AHEAD_CALLER || code->kind == SF_CODE_INTERPRETER);
    uint64_t hash = sf_mix(found, sf_follows_call(reader, pc));
    if (found == SF_AHEAD_NOTHING)
        return hash;
    assert(sf_place_is_known(row.rule.fp));
    if (found == SF_AHEAD_INTERPRETER_FRAME)
        return fuzz_check_place(hash, row.rule.fp);
    assert(sf_place_is_known(row.rule.pc) || code->kind == SF_CODE_COMPILED);
    return fuzz_check_row(hash, &row);
}

/* What follows an instruction must not change how it is decoded. */
static void check_decoder(const uint8_t *data, size_t size)
{
    enum { MAX_LENGTH = 15 };
    uint8_t bytes[SF_DECODE_BYTES] = {0};
    memcpy(bytes, data, size < sizeof bytes ? size : sizeof bytes);
    sf_instruction first;
    if (!sf_decode(bytes, &first))
        return;
    assert(first.length >= 1 && first.length <= MAX_LENGTH && first.reg < SF_REGISTERS);
    assert(first.base < SF_REGISTERS || (first.memory && first.base == SF_NO_REGISTER));
    for (size_t i = first.length; i < sizeof bytes; i++)
        bytes[i] ^= 0xff;
    sf_instruction again;
    bool decoded = sf_decode(bytes, &again);
    assert(decoded && again.length == first.length && again.opcode == first.opcode);
    assert(again.immediate == first.immediate && again.displacement == first.displacement);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MAX_INSTRUCTIONS = 1 << 14, LOADS_FOR_EACH = 12 };
    settings chosen;
    if (!fuzz_take(&data, &size, &chosen, sizeof chosen) || size == 0)
        return 0;
    check_decoder(data, size);
    sf_code code = {.range = {FUZZ_MEMORY, size},
                    .kind = chosen.kind % (SF_CODE_DEOPTIMIZATION + 1),
                    .frame_size = chosen.frame_words * SF_WORD,
                    .owner = &chosen};
    if (code.kind == SF_CODE_COMPILED)
        code.next_full_frame = next_full_frame;
    if (code.kind == SF_CODE_STUB && chosen.split && chosen.split < size) {
        code.range.size = chosen.split;
        code.code_at = code_at;
        second_stub = (sf_range){FUZZ_MEMORY + chosen.split, size - chosen.split};
    }
    fuzz_run(&(fuzz_case){data, size, 0, MAX_INSTRUCTIONS * LOADS_FOR_EACH, look_ahead, &code});
    return 0;
}

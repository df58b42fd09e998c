#include "decode.h"

#include "arch/rule.h"
#include "safe/reader.h"

#include <string.h>

enum { MAX_LENGTH = 15, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };

/* What follows each opcode, as in the opcode maps of Intel's manual, volume 2, appendix A:
 *   .  nothing       m  ModRM                    b  1 byte           z  2 or 4 bytes
 *   w  2 bytes       B  ModRM and 1 byte         Z  ModRM and z      e  3 bytes
 *   d  4 bytes       q  z, or 8 under REX.W      a  an address       p  (a prefix)
 *   t  ModRM, and b for TEST                     T  the same with z  r  (a REX prefix)
 *   v  (VEX or EVEX) 0  (the escape byte)        x  (invalid) */
static const char formats[] = "mmmmbzxxmmmmbzx0" /* 00 */
                              "mmmmbzxxmmmmbzxx"
                              "mmmmbzpxmmmmbzpx"
                              "mmmmbzpxmmmmbzpx"
                              "rrrrrrrrrrrrrrrr" /* 40 */
                              "................"
                              "xxvmppppzZbB...."
                              "bbbbbbbbbbbbbbbb"
                              "BZxBmmmmmmmmmmmm" /* 80 */
                              "..........x....."
                              "aaaa....bz......"
                              "bbbbbbbbqqqqqqqq"
                              "BBw.vvBZe.w..bx." /* C0 */
                              "mmmmxxx.mmmmmmmm"
                              "bbbbbbbbddxb...."
                              "p.pp..tT......mm"
                              "mmmmx.....x.xm.B" /* 0F 00 */
                              "mmmmmmmmmmmmmmmm"
                              "mmmmxxxxmmmmmmmm"
                              "......x.0x0xxxxx"
                              "mmmmmmmmmmmmmmmm" /* 0F 40 */
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "BBBBmmm.mmxxmmmm"
                              "dddddddddddddddd" /* 0F 80 */
                              "mmmmmmmmmmmmmmmm"
                              "...mBmxx...mBmmm"
                              "mmmmmmmmmmBmmmmm"
                              "mmBmBBBm........" /* 0F C0 */
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm";

typedef struct {
    const uint8_t *at;
    uint8_t rex;
    bool short_operand, short_address;
} decoder;

static int32_t take_signed(decoder *d, unsigned size)
{
    int32_t value;
    memcpy(&value, d->at, sizeof value);
    d->at += size;
    return size == 0 ? 0 : (int32_t)sf_sign_extend((uint32_t)value, size);
}

static void take_prefixes(decoder *d)
{
    for (int i = 1; i < MAX_LENGTH && (formats[*d->at] == 'p' || formats[*d->at] == 'r'); i++) {
        uint8_t prefix = *d->at++;
        d->rex = formats[prefix] == 'r' ? prefix : 0; /* it counts only as the last prefix */
        d->short_operand |= prefix == 0x66;
        d->short_address |= prefix == 0x67;
    }
}

/* Map 1 follows 0F, map 2 0F 38 and map 3 0F 3A; 5 and 6 hold half-precision arithmetic. */
static char format_in_map(unsigned map, uint8_t opcode)
{
    if (map == 1)
        return formats[SF_ESCAPED + opcode];
    return map == 3 ? 'B' : map == 2 || map == 5 || map == 6 ? 'm' : 'x';
}

static char take_vector_opcode(decoder *d, uint8_t prefix)
{
    enum { VEX2 = 0xc5, VEX3 = 0xc4 };
    unsigned map = prefix == VEX2 ? 1 : d->at[0] & (prefix == VEX3 ? 0x1f : 0x07);
    d->rex = (uint8_t)(~d->at[0] >> 5) & (prefix == VEX2 ? REX_R : REX_R | REX_X | REX_B);
    d->at += prefix == VEX2 ? 1 : prefix == VEX3 ? 2 : 3;
    uint8_t opcode = *d->at++;
    char format = format_in_map(map, opcode);
    bool is_vzeroupper = map == 1 && opcode == 0x77;
    return map != 1 || format == 'B' || is_vzeroupper ? format : 'm';
}

static char take_opcode(decoder *d, sf_instruction *out)
{
    uint8_t first = *d->at++;
    out->opcode = formats[first] == '0' ? SF_ESCAPED + *d->at++ : first;
    char format = formats[out->opcode];
    if (format == 'v') {
        format = take_vector_opcode(d, first);
        out->opcode = SF_VECTOR_OPCODE;
    } else if (format == '0') {
        format = format_in_map(out->opcode == SF_ESCAPED + 0x38 ? 2 : 3, *d->at++);
        out->opcode = SF_VECTOR_OPCODE;
    }
    return format;
}

static uint8_t extended(const decoder *d, unsigned bits, unsigned rex_bit)
{
    return (uint8_t)((bits & 7) | (d->rex & rex_bit ? 8 : 0));
}

static void take_modrm(decoder *d, sf_instruction *out)
{
    enum { SIB_FOLLOWS = 4, NO_BASE = 5 };
    uint8_t modrm = *d->at++;
    unsigned mode = modrm >> 6;
    unsigned base = modrm & 7;
    out->reg = extended(d, modrm >> 3, REX_R);
    out->memory = mode != 3;
    if (out->memory && base == SIB_FOLLOWS) {
        uint8_t sib = *d->at++;
        out->indexed = extended(d, sib >> 3, REX_X) != SF_RSP;
        base = sib & 7;
    }
    bool has_base = mode != 0 || base != NO_BASE;
    out->base = has_base ? extended(d, base, REX_B) : SF_NO_REGISTER;
    out->displacement = take_signed(d, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
}

static unsigned immediate_size(const decoder *d, char format, const sf_instruction *instruction)
{
    unsigned z = d->short_operand && !instruction->wide ? 2 : 4;
    bool is_test = (instruction->reg & 7) < 2;
    switch (format) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'z':
    case 'Z':
        return z;
    case 'q':
        return instruction->wide ? 8 : z;
    case 'a':
        return d->short_address ? 4 : 8;
    case 't':
        return is_test ? 1 : 0;
    case 'T':
        return is_test ? z : 0;
    default:
        return 0;
    }
}

bool sf_decode(const uint8_t bytes[SF_DECODE_BYTES], sf_instruction *instruction)
{
    decoder d = {.at = bytes};
    *instruction = (sf_instruction){0};
    take_prefixes(&d);
    char format = take_opcode(&d, instruction);
    instruction->wide = d.rex & REX_W;
    instruction->base = extended(&d, instruction->opcode, REX_B);
    if (format == 'm' || format == 'B' || format == 'Z' || format == 't' || format == 'T')
        take_modrm(&d, instruction);
    instruction->immediate = take_signed(&d, immediate_size(&d, format, instruction));
    instruction->length = (uint8_t)(d.at - bytes);
    return format != 'x' && instruction->length <= MAX_LENGTH;
}

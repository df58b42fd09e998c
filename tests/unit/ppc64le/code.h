/* Code from the assembler, to be read and never run. */
#ifndef UNIT_CODE_H
#define UNIT_CODE_H

#include "decode.h"

/* Defines the range `name`. */
#define CODE(name, text)                                                                           \
    extern const char name##_begin[], name##_end[];                                                \
    __asm__(".pushsection .rodata; .machine push; .machine power9; .balign 4; .long 0, 0\n" #name  \
            "_begin: " text "\n" #name "_end: .long 0, 0; .machine pop; .popsection");             \
    const sf_range name = {(uintptr_t)name##_begin, (uintptr_t)(name##_end - name##_begin)}

/* It also reads the words that CODE puts on each side. */
static inline sf_reader reader_of(sf_range code)
{
    return (sf_reader){.window = {code.begin - SF_WORD, code.size + 2 * SF_WORD}};
}

static inline uintptr_t address_in(sf_range code, size_t instruction)
{
    return code.begin + instruction * SF_INSTRUCTION_BYTES;
}

static inline sf_instruction instruction_in(sf_range code, size_t instruction)
{
    return *(const sf_instruction *)address_in(code, instruction);
}

#endif

/* A made-up JVM has one nmethod, with its records, scopes, method, names and line table. The
 * input's first byte picks among the layouts that JDKs use, and the rest is XORed onto that memory.
 * So an input of zeros is a healthy JVM, and a mutation damages it a little. */
#include "fuzz.h"

#include "hotspot/method.h"
#include "hotspot/nmethod.h"

typedef struct {
    uintptr_t method, immutable_data, mutable_data;
    int32_t records, records_end, scopes, metadata, data, relocation_size;
    int32_t call_stubs, deopt_handler, second_deopt_handler;
    int16_t frame_complete;
    int8_t state, level;
    uintptr_t other; /* every field that no reader interprets */
} header;

typedef struct {
    int32_t pc, scope;
} record;

typedef struct {
    uintptr_t pool;
    uint16_t code_size, name, signature, number, original_number, flags;
    uint32_t padding;
} const_method;

typedef struct {
    uint16_t length;
    char body[6];
} symbol;

typedef struct {
    header header;
    record records[4];
    uint8_t scopes[16];
    uintptr_t metadata[2];
    struct {
        uintptr_t constant_part, access_flags;
    } method;
    const_method const_method;
    uint8_t code[8], lines[16];
    struct {
        uintptr_t holder, source_file, constants[3];
    } pool;
    struct {
        uintptr_t name, method_ids, source_file;
    } klass;
    uintptr_t ids[3];
    symbol name, signature;
} jvm;

enum { CODE_BYTES = 64, METHOD_ID = 0x1234, LINE_AT_BCI_5 = 13 };
enum { HAS_BIAS = 1, HAS_IMMUTABLE_DATA = 2, HAS_MUTABLE_DATA = 4, HAS_SOURCE_IN_POOL = 8 };

#define AT(member) (FUZZ_MEMORY + offsetof(jvm, member))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): offsetof takes no parentheses */
#define IN(part, member) ((int16_t)(offsetof(jvm, part.member) - offsetof(jvm, part)))
#define FIELD(part, member) ((sf_field){IN(part, member), sizeof((jvm *)0)->part.member})

static void lay_out_nmethod(unsigned variant)
{
    sf_vm.blob.frame_complete = FIELD(header, frame_complete);
    sf_vm.nmethod = (__typeof__(sf_vm.nmethod)){
        .method = IN(header, method),
        .compile_id = IN(header, other),
        .original_pc = IN(header, other),
        .exception_handler = IN(header, other),
        .call_stubs = IN(header, call_stubs),
        .records = IN(header, records),
        .records_end = IN(header, records_end),
        .immutable_data = variant & HAS_IMMUTABLE_DATA ? IN(header, immutable_data) : SF_ABSENT,
        .mutable_data = variant & HAS_MUTABLE_DATA ? IN(header, mutable_data) : SF_ABSENT,
        .relocation_size = IN(header, relocation_size),
        .data = IN(header, data),
        .level = FIELD(header, level),
        .state = FIELD(header, state),
        .deopt_handler = FIELD(header, deopt_handler),
        .second_deopt_handler = FIELD(header, second_deopt_handler),
        .scopes = FIELD(header, scopes),
        .metadata = FIELD(header, metadata)};
    sf_vm.record.size = sizeof(record);
    sf_vm.record.scope = offsetof(record, scope);
    sf_vm.assumed.number_bias = variant & HAS_BIAS;
}

static void lay_out_method(unsigned variant)
{
    sf_vm.method.access_flags = FIELD(method, access_flags);
    sf_vm.const_method = (__typeof__(sf_vm.const_method)){.size = sizeof(const_method),
                                                          .code_size = IN(const_method, code_size),
                                                          .name = IN(const_method, name),
                                                          .signature = IN(const_method, signature),
                                                          .number = IN(const_method, number),
                                                          .flags = FIELD(const_method, flags)};
    sf_vm.assumed.original_number = IN(const_method, original_number);
    sf_vm.pool.size = IN(pool, constants);
    sf_vm.pool.source_file = variant & HAS_SOURCE_IN_POOL ? IN(pool, source_file) : SF_ABSENT;
    sf_vm.klass.method_ids = IN(klass, method_ids);
    sf_vm.klass.source_file = IN(klass, source_file);
    sf_vm.symbol.body = offsetof(symbol, body);
}

/* The method is inlined into itself. `b` is the bias of compressed numbers. */
static jvm healthy_jvm(uint8_t b)
{
    return (jvm){
        .header = {AT(method), FUZZ_MEMORY, FUZZ_MEMORY, offsetof(jvm, records),
                   offsetof(jvm, scopes), offsetof(jvm, scopes), offsetof(jvm, metadata), 0,
                   offsetof(jvm, metadata), .frame_complete = 4},
        .records = {{-1, 0}, {8, 1}, {40, 4}, {CODE_BYTES, 0}},
        .scopes = {0, /* caller, method, bci + 1: */ b, 1 + b, 3 + b, 1 + b, 2 + b, 6 + b},
        .metadata = {AT(method), AT(method)},
        .method = {AT(const_method)},
        .const_method = {AT(pool), 8, .name = 1, .signature = 2, 1, 1, .flags = 1},
        .lines = {0xff, b, 20 + b, 2 << 3 | 1, 2 << 3 | 2, 3 << 3 | 1}, /* lines 10, 11, 13, 14 */
        .pool = {AT(klass), 1, {0, AT(name), AT(signature)}},
        .klass = {AT(name), AT(ids), 1},
        .ids = {2, 0, METHOD_ID},
        .name = {3, "run"},
        .signature = {3, "()V"}};
}

static uint64_t read_method(sf_reader *reader, const sf_scope *scope, bool is_healthy)
{
    sf_method method;
    if (!sf_method_open(reader, scope->method, &method)) {
        assert(!is_healthy);
        return 0;
    }
    assert(method.holder % SF_WORD == 0 && method.code.size <= UINT16_MAX);
    sf_method_names names;
    bool has_names = sf_method_find_names(reader, &method, &names);
    assert(!has_names || (names.name.size - 1 < UINT16_MAX && names.class_name.size > 0));
    sf_range source = sf_method_source_file(reader, &method);
    assert(source.size <= UINT16_MAX);
    uintptr_t id = sf_method_id(reader, &method);
    int32_t line = sf_method_line(reader, &method, (uint32_t)scope->bci);
    assert(line >= -1);
    assert(!is_healthy || (has_names && source.size == 3 && id == METHOD_ID));
    assert(!is_healthy || scope->bci != 5 || line == LINE_AT_BCI_5);
    uint64_t hash = has_names ? sf_method_stamp(reader, &method, &names) : source.begin;
    return sf_mix(sf_mix(hash, id), (uint32_t)line) + sf_method_is_native(reader, &method);
}

static uint64_t read_frames(sf_reader *reader, const void *settings)
{
    bool is_healthy = *(const bool *)settings;
    const sf_blob blob = {FUZZ_MEMORY, {FUZZ_MEMORY + sizeof(jvm), CODE_BYTES}, .is_nmethod = true};
    const uintptr_t pc = blob.code.begin + 20;
    sf_nmethod nmethod;
    sf_record found = {0};
    if (sf_nmethod_open(&blob, &nmethod))
        found = sf_nmethod_record_from(reader, &nmethod, pc);
    assert(found.scope ? found.pc >= pc : found.pc == 0);
    uint64_t hash = found.pc;
    unsigned frames = 0;
    sf_scope scope;
    for (uint32_t number = found.scope;
         number && sf_nmethod_scope(reader, &nmethod, number, &scope);
         number = scope.caller, frames++) {
        assert(scope.caller < number && scope.method);
        hash = sf_mix(hash, read_method(reader, &scope, is_healthy));
    }
    assert(!is_healthy || frames == 2);
    return sf_mix(hash, frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t variant;
    if (!fuzz_take(&data, &size, &variant, sizeof variant))
        return 0;
    lay_out_nmethod(variant);
    lay_out_method(variant);
    jvm memory = healthy_jvm(variant & HAS_BIAS);
    bool is_healthy = true;
    for (size_t i = 0; i < size && i < sizeof memory; i++) {
        ((uint8_t *)&memory)[i] ^= data[i];
        is_healthy &= data[i] == 0;
    }
    /* A scope could begin at each byte, and each could have all bytes read for lines and names. */
    const size_t bytes = sizeof memory;
    const size_t max_loads = 2 * bytes * bytes;
    fuzz_run(&(fuzz_case){&memory, bytes, sizeof(header), max_loads, read_frames, &is_healthy});
    return 0;
}

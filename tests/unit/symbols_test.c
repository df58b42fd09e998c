/* ELF symbols: of a small file written here, of this program, and of the vDSO. */
#include "unit.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "surefoot/surefoot.h"

#define STRINGS "\0.plt\0.rela.plt\0__write\0write\0outer\0inner\0data\0puts\0exit"
enum { PLT = 1, RELA_PLT = 6, UNDERSCORED = 16, WRITE = 24, OUTER = 30, INNER = 36, DATA = 42 };
enum { PUTS = 47, EXIT = 52 };

struct file {
    Elf64_Ehdr header;
    Elf64_Sym symbols[8];
    Elf64_Rela relocations[2];
    char strings[sizeof STRINGS];
    Elf64_Shdr sections[5];
};

#define FUNCTION(name, start, size) {name, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, start, size}
#define AT(field)                                                                                  \
    .sh_offset = offsetof(struct file, field), .sh_size = sizeof((struct file *)0)->field

static const struct file library = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
               .e_machine = EM_X86_64,
               .e_shoff = offsetof(struct file, sections),
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = 5,
               .e_shstrndx = 1},
    .symbols = {{0},
                {.st_name = PUTS},
                {.st_name = EXIT},
                FUNCTION(INNER, 0x2010, 0x10),
                FUNCTION(OUTER, 0x2000, 0x40),
                FUNCTION(WRITE, 0x1000, 0x20),
                FUNCTION(UNDERSCORED, 0x1000, 0x20),
                {DATA, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), 0, 1, 0x3000, 8}},
    .relocations = {{0x4008, ELF64_R_INFO(2UL, R_X86_64_JUMP_SLOT), 0},
                    {0x4000, ELF64_R_INFO(1UL, R_X86_64_JUMP_SLOT), 0}},
    .strings = STRINGS,
    .sections = {{0},
                 {.sh_type = SHT_STRTAB, AT(strings)},
                 {.sh_type = SHT_DYNSYM, .sh_link = 1, AT(symbols)},
                 {.sh_name = RELA_PLT, .sh_type = SHT_RELA, .sh_link = 2, AT(relocations)},
                 {.sh_name = PLT, .sh_type = SHT_PROGBITS, .sh_addr = 0x500, .sh_size = 48}},
};

static surefoot_symbols *open_bytes(const void *bytes, size_t size)
{
    int fd = memfd_create("library", 0);
    assert_int_equal(write(fd, bytes, size), size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    surefoot_symbols *symbols = surefoot_symbols_open(path);
    close(fd);
    return symbols;
}

static void a_symbol_covers_its_size_and_no_more(void **state)
{
    (void)state;
    static const struct {
        uintptr_t offset;
        const char *name;
    } cases[] = {
        {0x50f, "none"},   {0x510, "puts@plt"}, {0x52f, "exit@plt"}, {0xfff, "none"},
        {0x1000, "write"}, {0x101f, "write"},   {0x1020, "none"},    {0x2010, "inner"},
        {0x2020, "outer"}, {0x2040, "none"},    {0x3000, "none"},    {UINTPTR_MAX, "none"},
    };
    surefoot_symbols *symbols = open_bytes(&library, sizeof library);
    assert_non_null(symbols);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *name = surefoot_symbols_find(symbols, cases[i].offset);
        assert_string_equal(name ? name : "none", cases[i].name);
    }
    surefoot_symbols_close(symbols);
}

static void a_file_cut_short_is_refused(void **state)
{
    (void)state;
    for (size_t size = 0; size < sizeof library; size++) {
        assert_null(open_bytes(&library, size));
        assert_int_equal(errno, ENOEXEC);
    }
}

static void a_damaged_file_is_refused_or_gives_its_own_strings(void **state)
{
    (void)state;
    for (size_t at = 0; at < sizeof library * 8; at++) {
        struct file damaged = library;
        ((unsigned char *)&damaged)[at / 8] ^= 1U << at % 8;
        surefoot_symbols *symbols = open_bytes(&damaged, sizeof damaged);
        if (!symbols)
            assert_int_equal(errno, ENOEXEC);
        const char *name = symbols ? surefoot_symbols_find(symbols, 0x1000) : NULL;
        if (name)
            assert_non_null(memmem(&damaged, sizeof damaged, name, strlen(name)));
        surefoot_symbols_close(symbols);
    }
}

static void only_elf_files_open(void **state)
{
    (void)state;
    assert_null(surefoot_symbols_open("/no/such/library.so"));
    assert_int_equal(errno, ENOENT);
    assert_null(surefoot_symbols_open("/"));
    assert_int_equal(errno, ENOEXEC);
}

/* Two functions with no size. After the first comes one with an unwind entry but no symbol. */
__asm__(".pushsection .text\n"
        ".type sizeless, %function\n"
        "sizeless: .skip 16\n"
        ".cfi_startproc\n"
        ".skip 16\n"
        ".cfi_endproc\n"
        ".type second_sizeless, %function\n"
        "second_sizeless: .skip 16\n"
        ".type sized, %function\n"
        "sized: .skip 8\n"
        ".type label, %function\n"
        "label: .skip 8\n"
        ".size sized, 16\n"
        ".skip 16\n"
        ".popsection");
extern const char sizeless[];

static void assert_loaded_name(const char *file, const void *function, const char *expected)
{
    Dl_info loaded;
    assert_true(dladdr(function, &loaded));
    surefoot_symbols *symbols = surefoot_symbols_open(file);
    assert_non_null(symbols);
    /* musl gives no base for the vDSO. */
    uintptr_t base = loaded.dli_fbase ? (uintptr_t)loaded.dli_fbase : getauxval(AT_SYSINFO_EHDR);
    const char *name = surefoot_symbols_find(symbols, (uintptr_t)function - base);
    assert_string_equal(name ? name : "none", expected);
    surefoot_symbols_close(symbols);
}

static void real_code_is_named(void **state)
{
    (void)state;
    assert_loaded_name("/proc/self/exe", real_code_is_named, __func__);
}

static void the_vdso_is_named(void **state)
{
    (void)state;
    if (!getauxval(AT_SYSINFO_EHDR))
        skip(); /* an emulator */
    void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!vdso)
        vdso = dlopen("linux-gate.so.1", RTLD_NOW | RTLD_NOLOAD); /* musl's name for it */
    const void *function = dlsym(vdso, "__vdso_clock_gettime");
    if (function)
        assert_loaded_name(SUREFOOT_VDSO, function, "clock_gettime");
    else /* x86-64 alone has the short alias */
        assert_loaded_name(SUREFOOT_VDSO, dlsym(vdso, "__kernel_clock_gettime"),
                           "__kernel_clock_gettime");
}

static void a_function_with_no_size_ends_at_the_next(void **state)
{
    (void)state;
    assert_loaded_name("/proc/self/exe", sizeless + 15, "sizeless");
    assert_loaded_name("/proc/self/exe", sizeless + 16, "none");
    assert_loaded_name("/proc/self/exe", sizeless + 47, "second_sizeless");
    assert_loaded_name("/proc/self/exe", sizeless + 63, "sized");
    assert_loaded_name("/proc/self/exe", sizeless + 64, "none");
}

static void in_a_stripped_file_no_size_means_no_name(void **state)
{
    (void)state;
    struct file stripped = library;
    stripped.sections[1].sh_addr = 0x2000; /* the symbols' section, which bounds them */
    stripped.symbols[5].st_size = stripped.symbols[6].st_size = 0;
    surefoot_symbols *symbols = open_bytes(&stripped, sizeof stripped);
    assert_null(surefoot_symbols_find(symbols, 0x1020));
    surefoot_symbols_close(symbols);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symbol_covers_its_size_and_no_more),
        cmocka_unit_test(a_file_cut_short_is_refused),
        cmocka_unit_test(a_damaged_file_is_refused_or_gives_its_own_strings),
        cmocka_unit_test(only_elf_files_open),
        cmocka_unit_test(real_code_is_named),
        cmocka_unit_test(the_vdso_is_named),
        cmocka_unit_test(a_function_with_no_size_ends_at_the_next),
        cmocka_unit_test(in_a_stripped_file_no_size_means_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

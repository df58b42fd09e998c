"""The build's check of signal safety, on tiny libraries that each break one rule."""

import platform
import re
import shutil
import sys

import pytest

from jdks import ROOT, run

HEADER = """
#define SUREFOOT_STACK_BYTES 2048
/* Signal-safe. */
long entry(long n);
"""
PRELUDE = """
#include <alloca.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include "arch/machine.h"
#define APART __attribute__((noipa)) static
#define EXPORTED __attribute__((visibility("default")))
EXPORTED long entry(long n);
APART long use(void *bytes) { return *(volatile char *)bytes; }
"""
HANDLER = "__attribute__((used)) static void on_fault(void) {}\n"
HARDENED = [
    "-fstack-protector-strong",
    "-D_FORTIFY_SOURCE=2",
    "-fstack-clash-protection",
    "-fcf-protection",
    "-fno-omit-frame-pointer",
]
STYLES = {"plain": [], "no-plt-lto": ["-fno-plt", "-flto"], "hardened": HARDENED}
NATIVE = platform.machine()
TRIPLETS = {"aarch64": "aarch64-linux-gnu", "ppc64le": "powerpc64le-linux-gnu"}


def tool(name, cpu):
    program = name if cpu == NATIVE else f"{TRIPLETS[cpu]}-{name}"
    if not shutil.which(program):
        pytest.skip(f"needs `scripts/install {cpu}`")
    return program


def headers_of(cpu):
    return [f"-I{ROOT}/src", f"-I{ROOT}/src/arch/{cpu}"]


@pytest.fixture
def check(tmp_path):
    """Builds `code` into a library, and returns what the check says of it."""

    def build_and_check(code, *flags, header=HEADER, handler=HANDLER, status=1, cpu=NATIVE):
        source, library = tmp_path / "sample.c", tmp_path / "libsample.so"
        source.write_text(PRELUDE + handler + code)
        (tmp_path / "sample.h").write_text(header)
        options = ["-O2", "-g", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,now", *flags]
        run([tool("gcc", cpu), *options, "-D_GNU_SOURCE", *headers_of(cpu), source, "-o", library])
        script = ROOT / "scripts" / "signal_safety.py"
        command = [sys.executable, script, library, tmp_path / "sample.h", "--stack"]
        command += [f"--{name}={tool(name, cpu)}" for name in ("objdump", "readelf", "addr2line")]
        result = run(command, status=status)
        return result.stderr if status else result.stdout

    return build_and_check


UNSAFE = "APART long unsafe(long n) { return (long)malloc(n) + 1; }\n"
# The rules let a function of this name call through a pointer.
JUMP = "APART long sf_trace_jump(long (*to)(long)) { return to(1) + 1; }\n"
FAULTS = {
    "malloc behind two calls": (
        UNSAFE + "APART long middle(long n) { return unsafe(n) + 1; }"
        "long entry(long n) { return middle(n) + 1; }",
        "entry -> middle -> unsafe: uses malloc",
    ),
    "tail calls": (
        "APART long last(long n) { return (long)malloc(n); }long entry(long n) { return last(n); }",
        "entry -> last: uses malloc",
    ),
    "clone": (
        "__attribute__((noinline)) static long part(long n, long unused) { return rand() + n; }"
        "long entry(long n) { return part(7, n) + 1; }",
        r"entry -> part\.\S+: uses rand",
    ),
    "call after a label": (
        'long entry(long n) { __asm__ volatile("nop; label:"); return rand() + n; }',
        "entry: uses rand",
    ),
    "thread-local variable": (
        "static __thread long count; long entry(long n) { return count += n; }",
        "entry: uses lazy TLS",
    ),
    "big array": (
        "APART long big(void) { char bytes[2020]; return use(bytes); }"
        "long entry(long n) { return big() + n; }",
        r"over the bound of 2048 bytes, entry needs \d+ bytes of stack:\n.* entry\n +20\d\d  big\n",
    ),
    "alloca": ("long entry(long n) { return use(alloca(n)); }", "entry: .* variable size"),
    "alloca in a loop": (
        "long entry(long n) { while (n--) use(alloca(16)); return 0; }",
        "entry: .* variable size",
    ),
    "recursion": (
        "APART long back(long n) { return entry(n - 1) ^ use(&n); }"
        "long entry(long n) { return n ? back(n) ^ use(&n) : 0; }",
        "is recursive: entry -> back -> entry",
    ),
    "unknown pointer": (
        "EXPORTED long (*hook)(long); long entry(long n) { return hook(n); }",
        "entry: calls or jumps through an unknown pointer in entry",
    ),
    "known pointer to unsafe code": (
        UNSAFE + JUMP + "long entry(long n) { return sf_trace_jump(unsafe) + n; }",
        r"entry -> \(by its address\) unsafe: uses malloc",
    ),
    "known pointer to an import": (
        JUMP + "long entry(long n) { return sf_trace_jump((long (*)(long))malloc) + n; }",
        "entry: uses malloc",
    ),
    "known pointer from a table": (
        UNSAFE + JUMP + "static long (*const table[])(long) = {0, 0, unsafe};"
        "long entry(long n) { return sf_trace_jump(table[n]); }",
        r"entry -> \(by its address\) unsafe: uses malloc",
    ),
    "known pointer to a big frame": (
        JUMP + "APART long big(long n) { char bytes[2020]; return use(bytes) + n; }"
        "long entry(long n) { return sf_trace_jump(big) + n; }",
        r"over the bound(.*\n)+.* sf_trace_jump\n.* big\n",
    ),
    "system call": (
        "long entry(long n) { return sf_syscall(SYS_futex, n, 0, 0, 0, 0, 0); }",
        "entry: makes system call futex,",
    ),
    "one of two system calls": (
        "long entry(long n) { long number = SYS_gettid;"
        "  if (use(&n)) { use(0); number = SYS_futex; }"
        "  return sf_syscall(number, n, 0, 0, 0, 0, 0); }",
        "entry: makes system call futex,",
    ),
    "computed system call": (
        "long entry(long n) { return sf_syscall(SYS_gettid + n, 0, 0, 0, 0, 0, 0); }",
        "entry: makes system call of unknown number",
    ),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("fault", FAULTS)
def test_rejects(check, fault, style):
    code, message = FAULTS[fault]
    assert re.search(message, check(code, "-Wl,-Bsymbolic-functions", *STYLES[style]))


@pytest.mark.parametrize("cpu", TRIPLETS)
@pytest.mark.parametrize("fault", FAULTS)
def test_rejects_for_another_cpu(check, fault, cpu):
    code, message = FAULTS[fault]
    assert re.search(message, check(code, "-Wl,-Bsymbolic-functions", "-fno-plt", cpu=cpu))


@pytest.mark.parametrize("cpu", TRIPLETS)
def test_sees_through_the_plt_and_huge_frames_of_another_cpu(check, cpu):
    code = "long entry(long n) { char bytes[70000]; return use(bytes) + unsafe(n); }"
    faults = check(UNSAFE + code, cpu=cpu)
    assert "entry -> unsafe: uses malloc" in faults
    assert re.search(r" 700\d\d  entry\n", faults)
    assert "variable size" not in faults


@pytest.mark.parametrize(("cpu", "bound"), [("aarch64", 2048), ("ppc64le", 1024)])
def test_a_cpu_may_have_its_own_bound(check, cpu, bound):
    header = f"#ifdef __powerpc64__\n#define SUREFOOT_STACK_BYTES 1024\n#else{HEADER}#endif\n"
    assert f"bound of {bound} bytes" in check(FAULTS["big array"][0], header=header, cpu=cpu)


def test_follows_an_import_that_is_spilled_to_the_stack(check):
    code = """long entry(long n) { __asm__ volatile(
        "sub sp, sp, #32; adrp x0, :got:rand; ldr x0, [x0, :got_lo12:rand]; stp x1, x0, [sp, #16];"
        "mov x0, #0; ldr x1, [sp, #24]; blr x1; add sp, sp, #32"); return n; }"""
    faults = re.findall(r"safe: (.*)", check(code, cpu="aarch64"))
    assert faults == ["entry: uses rand, which is not on the allow-list"]


def test_rejects_a_call_in_a_cold_part(check, tmp_path):
    code = """__attribute__((cold)) APART long rare(long n) { return rand() + n; }
              long entry(long n) { if (use(&n)) n = rare(n) * 3; return use(&n) + 1; }"""
    assert "entry -> rare: uses rand" in check(code)
    assert "entry.cold" in run(["nm", tmp_path / "libsample.so"]).stdout


def test_rejects_a_tls_descriptor(check):
    assert "uses lazy TLS" in check(FAULTS["thread-local variable"][0], "-mtls-dialect=gnu2")


TRIVIAL = "long entry(long n) { return n; }"


def test_rejects_lazy_binding(check):
    assert "lazy binding" in check(TRIVIAL, "-Wl,-z,lazy")


def test_rejects_an_unsafe_fault_handler(check):
    assert "on_fault: uses rand" in check(TRIVIAL, handler=HANDLER.replace("{}", "{ rand(); }"))


def test_each_declared_function_is_accounted_for(check):
    header = """
/* Some of the rest. None of these two functions is signal-safe. */
void first(void);
/* Accepts anything. */
void second(void);
/* New, and its author forgot. */
void third(void);
/* Does much. Not
 * signal-safe. */
void fourth(void);
/* Does little. Signal-safe, and missing. */
void fifth(void);
void sixth(void);
"""
    assert re.findall(r"safe: (.*)", check(TRIVIAL, header=HEADER + header)) == [
        "third: its comment must say if it is signal-safe",
        "sixth: its comment must say if it is signal-safe",
        "fifth: not found",
    ]


CLEAN = """
EXPORTED void *elsewhere(void) { return malloc(1); }
APART long leaf(long n) { volatile char red_zone[100]; for (int i = 0; i < 100; i++)
                          red_zone[i] = 1; return red_zone[n]; }
APART long tail(long n) { return leaf(n); }
APART long pointed_to(long n) { char bytes[300]; memset(bytes, 1, n); return tail(n) + use(bytes); }
APART long sf_trace_jump(long (*to)(long)) { return to(1) + 1; }
__attribute__((cold)) APART long rare(long n) { char bytes[500];
                                                return sf_trace_jump(pointed_to) + use(bytes); }
long entry(long n) { if (use(&n)) n = rare(n) * 3;
                     return use(&n) + sf_syscall(SYS_gettid, 0, 0, 0, 0, 0, 0); }
"""
# Paints the stack below itself, and looks how far down the call has changed it.
MEASURE = r"""
#include <stdio.h>
#include "arch/machine.h"
long entry(long n);
int main(void) {
    volatile char *sp = (char *)sf_own_sp();
    int used = 8192;
    for (int i = 1; i <= used; i++) sp[-i] = 0x5a;
    entry(1);
    while (sp[-used] == 0x5a) used--;
    printf("%d", used);
}
"""


@pytest.mark.parametrize(
    ("cpu", "style"),
    [(NATIVE, style) for style in STYLES]
    + [(cpu, style) for cpu in TRIPLETS if cpu != NATIVE for style in ("plain", "no-plt-lto")],
)
def test_accepts_clean_code_and_bounds_its_real_stack(check, tmp_path, cpu, style):
    report = check(CLEAN, *STYLES[style], status=0, cpu=cpu)
    figure, red_zone = (int(re.findall(f, report)[0]) for f in (r"needs (\d+)", r"(\d+)  \(red"))
    source, program = tmp_path / "measure.c", tmp_path / "measure"
    source.write_text(MEASURE)
    options = ["-O1", "-D_GNU_SOURCE", "-Wl,-z,now", *headers_of(cpu)]
    run([tool("gcc", cpu), *options, source, tmp_path / "libsample.so", "-o", program])
    emulator = [] if cpu == NATIVE else [f"qemu-{cpu}", "-L", f"/usr/{TRIPLETS[cpu]}"]
    used = int(run([*emulator, program]).stdout)
    assert 900 < used <= figure <= used + red_zone + 32


@pytest.mark.long
def test_the_build_passes_when_hardened_and_keeps_failing_when_unsafe(tmp_path):
    for folder in ("src", "include", "scripts", "examples", "java", "cmake", "packaging"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "CMakeLists.txt", tmp_path)
    run(["cmake", "-B", "build", f"-DCMAKE_C_FLAGS={' '.join(HARDENED)}"], cwd=tmp_path)
    build = ["cmake", "--build", "build", "--parallel", "2", "--target", "surefoot-safety"]
    run(build, cwd=tmp_path, timeout=600)

    with (tmp_path / "include" / "surefoot" / "surefoot.h").open("a") as header:
        header.write(
            "/* Signal-safe. */\nvoid surefoot_symbols_close(surefoot_symbols *symbols);\n"
        )
    for _ in range(2):
        result = run(build, cwd=tmp_path, timeout=600, status=None)
        assert result.returncode != 0
        assert "surefoot_symbols_close: uses free" in result.stderr

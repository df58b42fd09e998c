"""The first inputs of each fuzzer, made from the project's own code."""

import re
import struct

from jdks import BUILD, ROOT, run

LIBRARY = BUILD / "lib" / "libsurefoot.so"
HAND_WRITTEN_TABLES = BUILD / "tests" / "unit" / "eh_frame_test"


def section(path, name):
    """Its address and its bytes."""
    table = run(["readelf", "--wide", "--sections", path]).stdout
    row = re.findall(rf" {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)", table)[0]
    address, offset, size = (int(number, 16) for number in row)
    return address, path.read_bytes()[offset : offset + size]


def elf(scratch):
    """Small libraries: with either kind of PLT, stripped, and with a function of no size."""
    source, library = ROOT / "src" / "common" / "message.c", scratch / "seed.so"
    sizeless = scratch / "sizeless.s"
    sizeless.write_text(".globl c; .type a, @function; .set _b, a; .set c, a; a: ret")
    compact = ["-Os", "-nostartfiles", "-Wl,-z,noseparate-code,-z,norelro,-z,noexecstack"]
    for flags in ([], ["-s"], ["-Wl,-z,ibtplt"]):
        options = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/src", *compact, *flags]
        run(["gcc", *options, source, sizeless, "-o", library])
        yield library.read_bytes()


def entry_at(table, offset):
    return table[offset : offset + 4 + int.from_bytes(table[offset : offset + 4], "little")]


def eh_frame(_scratch):
    """A table for each function alone, so that most mutations hit the entry that is read."""
    header = struct.pack("<4BiI", 1, 0x1B, 0x03, 0x3B, 0, 2)
    start = len(header) + 16
    for path in (HAND_WRITTEN_TABLES, LIBRARY):
        _, table = section(path, ".eh_frame")
        listing = run(["readelf", "--debug-dump=frames", path]).stdout
        for own, shared in re.findall(r"^(\w+) .* FDE cie=(\w+)", listing, re.MULTILINE):
            cie, fde = entry_at(table, int(shared, 16)), bytearray(entry_at(table, int(own, 16)))
            at = start + len(cie)
            struct.pack_into("<Ii", fde, 4, len(cie) + 4, -(at + 8))  # the function begins at 0
            size = struct.unpack_from("<I", fde, 12)[0]
            rows = struct.pack("<4i", 0, at, size, at)
            yield struct.pack("<i", size - 1) + header + rows + cie + fde


def scopes(_scratch):
    """Undamaged memory in each layout."""
    for variant in range(16):
        yield bytes([variant]) + bytes(320)


HOTSPOT_IDIOMS = [
    "58 55 488bec 4155",  # pop rax; push rbp; mov rbp, rsp; push r13
    "55 488bec 4155",
    "410fb65d01 41ff24da",  # movzx ebx, byte [r13 + 1]; jmp [r10 + rbx * 8]
    "52 ffe0",  # push rdx; jmp rax
    "c9 5a ffe3",  # leave; pop rdx; jmp rbx
    "59 ffe1",  # pop rcx; jmp rcx
    "41ffe2",  # jmp r10
    "e800000000 9c 9d ff3424 48870424 c3",  # call next; pushf; popf; push, xchg [rsp]; ret
    "660f3800c1 660f3a0fc104",  # pshufb; palignr
    "c5f877 c4e27d18c0 62f17c4828c1 0fff",  # vzeroupper; vbroadcastss; vmovaps; ud0
]
LOOKAHEAD_EDGE_CASES = [
    "0000000000 c8 1000 00 ff",  # enter, whose operands have three bytes
    "0000000002 e9 00 000001 5d c3" + "90" * 32,  # a stub that ends in the middle of its jmp
]


def lookahead(_scratch):
    """Pieces of our own code, and of HotSpot's conventions, as each kind of code."""
    _, text = section(LIBRARY, ".text")
    ends = [match.end() for match in re.finditer(rb"\x5d.{0,8}\xc3", text)]  # pop rbp ... ret
    pieces = [text[max(end - 48, 0) : end] for end in ends[:40]]
    for code in pieces + [bytes.fromhex(idiom) for idiom in HOTSPOT_IDIOMS]:
        for kind in range(6):
            yield bytes([kind, len(code) % 3, 0, 32, 24]) + code
    yield from (bytes.fromhex(case) for case in LOOKAHEAD_EDGE_CASES)


# jfr_fuzzer.c takes its selection from the last byte. Left to chance, a short run may miss some.
SELECTIONS = [0b0000_0000, 0b0011_1000, 0b0010_1000, 0b1101_0100]


def jfr(scratch):
    """Our own recording, alone, disguised as those of two other recorders and joined, and text."""
    run([BUILD / "tests" / "jfr" / "jfr_driver", "still", "tiny", "1"], cwd=scratch)
    ours = (scratch / "scene.jfr").read_bytes()
    async_profilers = ours.replace(b"surefoot.Settings", b"somebody.Settings")
    jdks = async_profilers.replace(b"\x05event", b"\x05other")
    for recording in ours, async_profilers, jdks, ours + jdks:
        yield from (recording[:-1] + bytes([selection]) for selection in SELECTIONS)
    weighed = (ROOT / "tests" / "recordings" / "format-1-weighed.jfr").read_bytes()
    yield from (weighed[:-1] + bytes([selection]) for selection in SELECTIONS[1:])
    for offset in 0, 4, 8, 15, 24, 68, 80, 1000:  # in the header's fields, and in the first events
        damaged = ours[:offset] + b"\x7f" * 8 + ours[offset + 8 :]
        yield from (damaged, ours + damaged[:2000] + b"\x80", ours + ours[:offset] + b"\0")
    yield from (
        b"\xef\xbb\xbfa/B$$Lambda$1.c_[j];f_[k] 3\r\n\n# x\nx;y 12\n" + bytes([n]) for n in b" \t"
    )

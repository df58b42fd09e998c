"""A short seeded run of each fuzzer. `make fuzzers` builds them."""

import pytest

from fuzzing import coverage, executions, fuzz

# The least share of each file's edges to be taken. All of its lines give 0.25 to 0.55, because the
# sanitizers add edges that only a fault takes.
RUNS = {
    "elf": (60_000, {"elf_file.c": 0.3, "symbols.c": 0.45}),
    "eh_frame": (200_000, {"eh_frame.c": 0.45, "cfa_program.c": 0.45, "dwarf.c": 0.5}),
    "scopes": (150_000, {"nmethod.c": 0.45, "method.c": 0.45}),
    "lookahead": (10_000, {"lookahead.c": 0.45, "decode.c": 0.45, "effects.c": 0.45}),
    "jfr": (
        8_000,
        {"reader.c": 0.45, "catalog.c": 0.4, "values.c": 0.35, "resolve.c": 0.35}
        | {"resolve_stacks.c": 0.22, "html_stacks.c": 0.3, "pprof.c": 0.3, "comparison.c": 0.2}
        | {"sample_source.c": 0.3},
    ),
}


@pytest.mark.parametrize("name", RUNS)
def test_survives_damaged_input(name):
    runs, least_coverage = RUNS[name]
    report = fuzz(name, 435, f"-runs={runs}", timeout=600)
    assert executions(report) == runs
    for file, least in least_coverage.items():
        assert coverage(report, file) >= least, file

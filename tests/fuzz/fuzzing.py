"""Runs the libFuzzer programs. An input that fails is kept in build/tests/fuzz."""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

import seeds
from jdks import BUILD, run

FOLDER = BUILD / "tests" / "fuzz"
MAX_INPUT_BYTES = {"elf": 8192, "eh_frame": 512, "scopes": 384, "lookahead": 256, "jfr": 16384}


def fuzz(name, seed, limit, timeout):
    """`limit` is libFuzzer's option that ends the run. Returns what libFuzzer printed."""
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        corpus = Path(folder) / "corpus"
        corpus.mkdir()
        for number, data in enumerate(getattr(seeds, name)(Path(folder))):
            (corpus / str(number)).write_bytes(data)
        options = [f"-seed={seed}", limit, f"-max_len={MAX_INPUT_BYTES[name]}", "-len_control=0"]
        options += ["-reload=0", "-timeout=60", "-malloc_limit_mb=16", "-verbosity=0"]
        options += [
            "-print_coverage=1",
            "-print_final_stats=1",
            f"-artifact_prefix={FOLDER}/{name}-",
        ]
        symbolizer = f"allow_addr2line=1:external_symbolizer_path={shutil.which('addr2line')}"
        command = [FOLDER / f"{name}_fuzzer", *options, corpus]
        return run(command, env={"ASAN_OPTIONS": symbolizer}, timeout=timeout).stderr


def executions(report):
    return int(re.findall(r"number_of_executed_units: (\d+)", report)[0])


def coverage(report, file):
    """The share of a source file's edges that were taken."""
    rows = re.findall(rf"COVERED_FUNC: .* edges: (\d+)/(\d+) \S+ \S*/src/\S*/{file}:", report)
    return sum(int(taken) for taken, _ in rows) / sum(int(edges) for _, edges in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MAX_INPUT_BYTES, default=MAX_INPUT_BYTES)
    parser.add_argument("--seconds", type=int, default=120, help="for each fuzzer")
    parser.add_argument("--seed", type=int, default=0, help="0 lets libFuzzer pick one")
    arguments = parser.parse_args()
    for name in arguments.only:
        limit = f"-max_total_time={arguments.seconds}"
        report = fuzz(name, arguments.seed, limit, arguments.seconds + 600)
        print(f"{name}: {executions(report):,} inputs, no failure", flush=True)


if __name__ == "__main__":
    main()

"""Takes each safeguard out of the walker in turn. The test that relies on it must then fail."""

import json
import shlex
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

import test_cache
import test_hazards as on
import test_libraries
from hazarding import Hazards, link
from jdks import BUILD, ROOT, Jdk, RunError, run
from probing import native, run_probe

HANG = 10  # seconds; the tests take one or two
PATIENCE = 120


@dataclass(frozen=True)
class Removal:
    source: str
    safeguard: str
    without: str
    test: object
    jdk: int = 21
    hangs: bool = False


REMOVALS = {
    "recovery": Removal(
        "safe/fault.c",
        "*pc == (uintptr_t)sf_guarded_fault",
        "false",
        on.test_jvm_takes_its_own_faults_after_ours,
    ),
    "recovery from SIGBUS": Removal(
        "safe/fault.c",
        "&& !sent_by_a_process",
        "&& !sent_by_a_process && signo != SIGBUS",
        on.test_fault_at_each_guarded_load,
    ),
    "passing other faults on": Removal(
        "safe/fault.c",
        "earlier[signo == fault_signals[1]].handler(signo, info, context)",
        "__builtin_trap()",
        on.test_handler_installed_before_ours_gets_every_other_fault,
    ),
    "unblocking the signals": Removal(
        "safe/fault.c",
        "SIG_UNBLOCK, &faults",
        "SIG_UNBLOCK, NULL",
        on.test_faults_nest_with_every_signal_blocked,
    ),
    "restoring the mask": Removal(
        "safe/fault.c", "if (signals)", "if (false)", on.test_faults_nest_with_every_signal_blocked
    ),
    "noticing another handler": Removal(
        "safe/fault.c",
        "action.handler == on_fault",
        "true",
        on.test_handler_installed_after_ours_gets_no_fault_of_ours,
    ),
    "breaking a circle of handlers": Removal(
        "safe/fault.c", "/ one_visit > MAX_VISITS", "&& false", on.test_circle_of_handlers_is_broken
    ),
    "no handler under -Xcheck:jni": Removal(
        "api/setup.c",
        'sf_flag_is_on("CheckJNICalls", false)',
        "false",
        on.test_check_jni_stays_quiet,
    ),
    "room on an alternate stack": Removal(
        "safe/room.c",
        "sp - (uintptr_t)alternate.ss_sp > needed",
        "true",
        on.test_small_alternate_stacks,
    ),
    "no fault on a borrowed stack": Removal(
        "safe/room.c", "!is_borrowed &&", "", on.test_small_alternate_stacks
    ),
    "asking for an alternate stack": Removal(
        "safe/room.c",
        "alternate.ss_flags & SS_ONSTACK",
        "alternate.ss_flags & SS_ONSTACK && !sf_range_has(own_stack, sp)",
        on.test_small_alternate_stack_that_is_a_local_variable,
    ),
    "staying loaded": Removal(
        "api/setup.c", "sf_library_hold(&lock);", "", on.test_client_with_the_archive_is_unloaded
    ),
    "room above the guard pages": Removal(
        "safe/room.c", "!is_readable(at)", "false", on.test_next_to_a_stack_overflow
    ),
    "checking a stack address": Removal(
        "walk/walk.c",
        "    sf_stack_word(w, sp);",
        "*(volatile char *)sp;",
        on.test_jvm_takes_its_own_faults_after_ours,
    ),
    "guarded loads of other stacks": Removal(
        "walk/fast_path.c",
        "at->is_guarded ?",
        "false ?",
        on.test_stack_that_is_unmapped_while_it_is_walked,
    ),
    "dropping a step that faulted": Removal(
        "walk/steps.c", "&& sf_is_generated(pc)))", "&& false))", on.test_fault_at_each_guarded_load
    ),
    "caching no site after a fault": Removal(
        "walk/site.c",
        "source->reader.faults != faults",
        "false",
        on.test_fault_at_each_guarded_load,
    ),
    "caching no method after a fault": Removal(
        "hotspot/method.c",
        "return reader->faults == faults",
        "return true",
        on.test_fault_at_each_guarded_load,
    ),
    "caching no half-built code": Removal(
        "hotspot/nmethod.c",
        "&& sf_code_lock_is_seen_held()",
        "&& false",
        on.test_code_that_may_be_half_built_is_not_remembered,
        jdk=8,
    ),
    "pinning no half-built code": Removal(
        "hotspot/nmethod.c",
        "!sf_code_lock_is_seen_free()",
        "false",
        on.test_debug_records_are_unguarded_only_while_nothing_can_free_them,
        jdk=25,
    ),
    "pinning only in Java code": Removal(
        "walk/compiled_site.c",
        "source->holds_off_collector &&",
        "",
        on.test_debug_records_are_unguarded_only_while_nothing_can_free_them,
        jdk=25,
    ),
    "vouching only in Java code": Removal(
        "walk/describe.c",
        "sf_holds_off_collector(&caller)",
        "true",
        on.test_names_are_vouched_for_only_while_nothing_can_free_them,
    ),
    "restoring the mask after a look at the caller": Removal(
        "walk/describe.c",
        "sf_reader_close(&reader);",
        "",
        on.test_names_on_an_agent_thread_keep_its_mask,
    ),
    "checking a jmethodID": Removal(
        "walk/methods.c",
        "if (target &&",
        "if (false &&",
        on.test_method_id_that_leads_nowhere_is_not_handed_out,
    ),
    "sp must rise": Removal(
        "walk/steps.c",
        "caller.sp <= w->sp && !may_keep_sp(w, site, caller)",
        "false",
        on.test_frames_that_lead_in_a_circle,
    ),
    "the limit on steps": Removal(
        "walk/steps.c",
        "steps == MAX_STEPS",
        "false",
        on.test_frames_that_lead_in_a_circle,
        hangs=True,
    ),
    "the limit on signal frames": Removal(
        "walk/steps.c",
        "++w->signal_frames > MAX_SIGNAL_FRAMES",
        "false",
        on.test_frames_that_lead_in_a_circle,
    ),
    "doubting a missing anchor": Removal(
        "walk/walk.c",
        "sf_may_have_java_frames(&w->thread) ?",
        "in_java ?",
        on.test_upcall_from_code_with_no_unwind_table_is_whole_or_marked,
    ),
    "the bound on names": Removal(
        "walk/describe.c",
        "text.size < d->room ? text.size : d->room - 1",
        "text.size",
        on.test_names_in_buffers_of_every_size,
    ),
    "the other thread's CPU clock": Removal(
        "walk/unhalted.c",
        "sf_task_cpu_time(handle.tid) == cpu_time",
        "true",
        on.test_thread_that_moves_while_it_is_walked,
    ),
    "the other thread's identity": Removal(
        "walk/unhalted.c",
        "sf_thread_tid(reader, handle.address) == handle.tid",
        "true",
        on.test_thread_that_ends_while_it_is_walked,
    ),
}


def compiler_of(source):
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    entry = next(entry for entry in commands if Path(entry["file"]) == source)
    return [*shlex.split(entry["command"].split(" -o ")[0]), "-w", "-fno-lto"]


def write_without(removal, changed):
    text = (ROOT / "src" / removal.source).read_text()
    assert text.count(removal.safeguard) == 1
    changed.parent.mkdir(exist_ok=True)
    changed.write_text(text.replace(removal.safeguard, removal.without))


def compile_without(removal, folder):
    write_without(removal, folder / "changed.c")
    compiler = compiler_of(ROOT / "src" / removal.source)
    run([*compiler, "-c", folder / "changed.c", "-o", folder / "changed.o"])
    return folder / "changed.o"


def assert_fails(removal, *arguments):
    """A slow machine must not pass for a hang."""
    with pytest.raises((RunError, AssertionError)) as failure:
        removal.test(*arguments)
    assert str(failure.value).startswith("still running") == removal.hangs, failure.value


@pytest.mark.parametrize("removal", REMOVALS.values(), ids=REMOVALS)
def test_fails_without(removal, classes, tmp_path):
    library = link(tmp_path / "libhazards.so", compile_without(removal, tmp_path))
    hazards = Hazards(Jdk(removal.jdk), classes, library, HANG if removal.hangs else PATIENCE)
    assert hazards() == {}  # the changed library still loads
    assert_fails(removal, hazards)


def replace_code_and_classes(probe, classes):
    test_cache.test_cached_and_uncached_walks_agree_while_code_and_classes_are_replaced(
        probe, classes, "-XX:TieredStopAtLevel=1"
    )


def replace_libraries(probe, classes):
    test_libraries.test_walks_pass_through_each_library_in_its_turn(
        test_libraries.take_turns(probe, "sha1")
    )


# These are in headers, so each takes a whole new libsurefoot.so.
CACHE_REMOVALS = {
    "the compile id": Removal(
        "hotspot/code_cache.h",
        "(sf_nmethod_stamp(blob) == stamp) &",
        "",
        replace_code_and_classes,
    ),
    "the class epoch": Removal(
        "walk/methods.h",
        "atomic_load_explicit(&sf_class_epoch, memory_order_relaxed) +",
        "",
        replace_code_and_classes,
    ),
    "a library's stamp": Removal(
        "walk/site.h", "sf_site_module_is_loaded(source, pc, site);", "true;", replace_libraries
    ),
}


@pytest.mark.parametrize("removal", CACHE_REMOVALS.values(), ids=CACHE_REMOVALS)
def test_cache_is_stale_without(removal, classes, tmp_path, monkeypatch):
    write_without(removal, tmp_path / removal.source)
    compiler, *options = compiler_of(ROOT / "src" / "walk" / "walk.c")
    sources = (ROOT / "src" / "walk").glob("*.c")
    whole = ["-Wl,--whole-archive", BUILD / "lib" / "libsurefoot.a", "-Wl,--no-whole-archive"]
    shared = ["-shared", "-Wl,-z,now,-z,muldefs", "-o", tmp_path / "libsurefoot.so.0"]
    run([compiler, f"-I{tmp_path}", *options, "-O0", *shared, *sources, *whole])
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    probe = partial(run_probe, Jdk(removal.jdk), classes)
    probe(["Recursion", "3"], [native()])["deep"].assert_whole_and_true()
    assert_fails(removal, probe, classes)

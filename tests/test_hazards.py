"""The walker in harm's way. test_safeguards.py shows that these tests can fail."""

import platform
import re
import shutil

import pytest

from hazarding import Hazards, link
from jdks import BUILD, CPU, ROOT, run
from probing import Error
from signal_safety_rules import stack_bound

OTHER_COPY = [f"-agentpath:{BUILD}/lib/libsurefoot.so=replace-agct"]
JAVA_FAULTS = 3  # two null checks and a stack overflow


@pytest.fixture(scope="session")
def hazards_library(tmp_path_factory):
    return link(tmp_path_factory.mktemp("hazards") / "libhazards.so")


@pytest.fixture
def hazards(jdk, classes, hazards_library):
    return Hazards(jdk, classes, hazards_library)


def test_fault_at_each_guarded_load(hazards):
    counts = hazards("be_subject", "inject_faults")
    assert counts["faults"] > 2000 and counts["broken_walks"] > 500
    assert counts["codes_of_minus_7"] > 0


def test_new_class_leaves_lasting_methods_known(hazards, jdk):
    counts = hazards("walk_after_a_new_class")
    assert counts["loads_by_ids"] == counts["loads_for_state"] == 0
    assert (counts["loads_by_names"] == 0) == (jdk.version >= 11)


def test_debug_records_are_unguarded_only_while_nothing_can_free_them(hazards):
    counts = hazards("pin_nmethods")
    assert (counts.pop("spared_in_java") > 0) == (hazards.jdk.version >= 24)
    assert counts == {"spared_in_vm": 0, "spared_while_locked": 0}


def test_names_are_vouched_for_only_while_nothing_can_free_them(hazards):
    counts = hazards("install_handler", "pin_methods")
    assert counts.pop("in_java") == (hazards.jdk.version >= 21)
    assert counts == {"in_native": 0, "if_stale": 0, "if_redefined": 0}


def test_names_on_an_agent_thread_keep_its_mask(hazards):
    assert hazards("describe_on_agent_thread") == {"has_kept_mask": 1}


def test_concurrent_collector_may_free_at_any_time(hazards):
    if hazards.jdk.version < 17:
        pytest.skip("ZGC is not in every build")
    counts = hazards("pin_nmethods", "install_handler", "pin_methods", before=["-XX:+UseZGC"])
    assert counts["spared_in_java"] == counts["in_java"] == 0


def test_faults_nest_with_every_signal_blocked(hazards):
    assert hazards("nest_faults")["deepest"] == 40


def test_jvm_takes_its_own_faults_after_ours(hazards):
    counts = hazards("recover", "java_faults")
    assert counts["guarded_loads"] > 0 and counts["caught"] == JAVA_FAULTS


def test_handler_installed_after_ours_gets_no_fault_of_ours(hazards):
    counts = hazards("install_handler", "java_faults", "recover")
    assert counts["guarded_loads"] == 0
    assert counts["foreign_calls"] >= counts["caught"] == JAVA_FAULTS


def test_handler_installed_before_ours_gets_every_other_fault(hazards):
    counts = hazards("java_faults", "recover", first="install_handler")
    assert counts["guarded_loads"] > 0
    assert counts["foreign_calls"] >= counts["caught"] == JAVA_FAULTS


def test_circle_of_handlers_is_broken(hazards):
    counts = hazards("install_handler", "java_faults", "recover", first="install_handler")
    assert counts["foreign_calls"] > counts["caught"] == JAVA_FAULTS


def test_libjsig(hazards):
    env = {"LD_PRELOAD": str(hazards.find("libjsig.so"))}
    counts = hazards("install_handler", "java_faults", "recover", env=env)
    assert counts["guarded_loads"] > 0
    assert (counts["foreign_calls"], counts["caught"]) == (0, JAVA_FAULTS)


@pytest.mark.parametrize("other", ["before", "after"])
def test_two_copies(hazards, other):
    counts = hazards("recover", "java_faults", **{other: OTHER_COPY})
    assert (counts["guarded_loads"] > 0, counts["caught"]) == (other == "before", JAVA_FAULTS)


def test_check_jni_stays_quiet(hazards):
    result = hazards.run("java_faults", "recover", before=["-Xcheck:jni"])
    # JDK 8's launcher earns this warning by itself, once for each argument.
    lines = [line for line in result.stdout.splitlines() if "CallStaticObjectMethod" not in line]
    assert lines == [f"caught={JAVA_FAULTS}", "guarded_loads=0", "foreign_calls=0"]
    assert result.stderr == ""


@pytest.mark.parametrize("preload", ["", "libjsig.so"])
def test_real_crash_gets_its_report(hazards, tmp_path, preload):
    env = {"LD_PRELOAD": str(hazards.find(preload))} if preload else {}
    hazards.run("recover", "crash", status=-6, cwd=tmp_path, env=env)
    report = next(tmp_path.glob("hs_err_pid*.log")).read_text(errors="replace")
    assert re.search(r"# Problematic frame:\n# C .*libhazards.so.* crash\+", report)
    assert re.search(r"si_code: 1 \(SEGV_MAPERR\), si_addr: 0x0*1230\b", report)
    assert "Hazards.descend" in report


def test_small_alternate_stacks(hazards):
    counts = hazards("use_small_stacks")
    assert 0 < counts["stacks_with_faults"] < counts["stacks"] / 2


def test_small_alternate_stack_that_is_a_local_variable(hazards):
    assert hazards("use_local_stack")["guarded_loads"] == 0


def test_client_with_the_archive_is_unloaded(hazards):
    env = {"COPY": shutil.copy(hazards.library, f"{hazards.library}.copy")}
    assert hazards("unload_copy", "java_faults", env=env)["caught"] == JAVA_FAULTS


def test_upcall_from_code_with_no_unwind_table_is_whole_or_marked(hazards):
    counts = hazards("step_upcall")
    assert counts["whole_walks"] > 1000 and counts["broken_walks"] > 0


def test_next_to_a_stack_overflow(hazards):
    counts = hazards("near_overflow")
    assert 0 < counts["rooms_with_faults"] < counts["rooms"]


def test_stack_use_is_within_its_bound(hazards):
    header = (ROOT / "include" / "surefoot" / "surefoot.h").read_text()
    bound = stack_bound(header, CPU or platform.machine())
    assert 500 < hazards("measure_stack")["by_walk"] <= bound


def test_frames_that_lead_in_a_circle(hazards):
    assert hazards("follow_loops")["gaps"] == 1


def test_code_that_may_be_half_built_is_not_remembered(hazards):
    counts = hazards("hold_code_lock")
    assert counts["sites_if_free"] > 0
    assert counts["sites_if_held"] == (0 if hazards.jdk.version == 8 else counts["sites_if_free"])


def test_method_id_that_leads_nowhere_is_not_handed_out(hazards):
    assert hazards("spoil_method_id")["num_frames"] == Error.NOT_WALKABLE_NOT_JAVA


def test_names_in_buffers_of_every_size(hazards):
    assert hazards("squeeze_names")["cut_names"] > 100


@pytest.mark.long(but_on=[25])
def test_every_instruction_of_a_thread_that_attaches(hazards):
    counts = hazards("step_thread_start")
    assert counts["instructions"] > 10_000
    assert min(counts.values()) > 0, counts


@pytest.mark.long(but_on=[8, 25])
def test_stub_events_stay_off(hazards):
    """Turning them on while JDK 8 makes a vtable stub can crash it (JDK-8212155)."""
    symbols = run(["nm", hazards.find("libjvm.so")]).stdout
    pattern = r"(\w+) . _ZN11JvmtiExport\d+_should_post_(class_prepare|dynamic_code_generated)E"
    env = {name: offset for offset, name in re.findall(pattern, symbols)}
    assert hazards("report_events", env=env) == {"class_prepare": 1, "dynamic_code_generated": 0}


def test_thread_that_moves_while_it_is_walked(hazards):
    assert hazards("be_subject", "move_subject")["nanoseconds_awake"] == 0


def test_thread_that_ends_while_it_is_walked(hazards):
    assert hazards("be_subject", "end_subject")["is_gone"] == 1


def test_stack_that_is_unmapped_while_it_is_walked(hazards):
    assert hazards("be_subject", "unmap_subject")["broken_walks"] > 20

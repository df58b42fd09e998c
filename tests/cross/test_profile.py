"""A recording that the agent makes under an emulator, as the command and the JDK read it."""

import re

from harness import workload
from jdks import run
from pages import each_page_size, set_page_size
from profiles import AGENT, ANY_JDK, report


@each_page_size
def test_recording_has_whole_mixed_stacks(jdk, tmp_path, page, monkeypatch):
    set_page_size(monkeypatch, jdk, page)
    recording = tmp_path / "app.jfr"
    agent = f"-agentpath:{AGENT}=event=cpu+wall,interval=5ms,file={recording}"
    run([jdk.java, agent, *workload("Medley", 1)])
    cpu, wall = (report(recording, "-e", event, "--thread", "main") for event in ("cpu", "wall"))
    for part in "Calls", "Stubs", "Clock", "Natives", "Churn":
        assert cpu.matching(rf"^Medley\.main;{part}\.main;Loop\.run") > 0.05 * cpu.total, part
    assert cpu.matching(r"Clock\.read;.*;_*clock_gettime") > 0
    assert cpu.matching(r"Deflater\.deflate.*;Java_java_util_zip_Deflater_deflate") > 0
    assert cpu.incomplete <= 0.005 * cpu.total
    assert wall.matching(r"^Medley\.main") > 0.7 * wall.total
    summary = run([ANY_JDK.home / "bin" / "jfr", "summary", recording]).stdout
    assert int(re.search(r"jdk.ExecutionSample +(\d+)", summary)[1]) == report(recording).total

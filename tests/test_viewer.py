"""The flame graph page, as a user drives it in Chromium. Any console message fails a test."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from browser import DEEPEST, ROW_HEIGHT, chromium, new_page, write_large_profile
from harness import ASYNC_PROFILER
from jdks import ROOT, run
from jfr_scenes import record_rich
from profiles import AGENT, ANY_JDK, SUREFOOT, report

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp\\"
SHOP = f"""\
com.acme.App.main_[0];com.acme.Shop.price_[j];com.acme.Shop.price_[j];com.acme.Tax.rate_[i] 300
com.acme.App.main_[0];com.acme.Shop.price_[1];com.acme.Tax.rate_[1] 100
com.acme.App.main_[0];com.acme.Shop.price_[j] 100
com.acme.App.main_[0];com.acme.App$$Lambda$7/0x0000000800c01234.run_[j];com.acme.Tax.rate_[j] 200
com.acme.App.main_[0];VM::write;write;sys_write_[k] 150
a.A.one;a.A.two;a.A.three;a.A.four;{MARKUP} 150
"""


def page_of(recording, *options):
    path = recording.with_suffix(".html")
    run([SUREFOOT, "report", recording, *options, "-o", path])
    return path


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def run_phases(classes, file):
    agent = f"-agentpath:{AGENT}=event=cpu+wall,interval=2ms,file={file}"
    run([ANY_JDK.java, agent, "-Xint", "-cp", classes, "Phases", MARKUP])
    return file


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return page_of(write(tmp_path_factory.mktemp("shop"), "shop.collapsed", SHOP))


@pytest.fixture(scope="module")
def phases(tmp_path_factory, classes):
    return page_of(run_phases(classes, tmp_path_factory.mktemp("phases") / "phases.jfr"))


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield new_page(browser)


class Viewer:
    def __init__(self, page):
        self.page = page

    def open(self, path, fragment=""):
        self.page.mouse.move(0, 0)
        self.page.goto("about:blank")
        self.page.goto(f"{path.as_uri()}#{fragment}")

    def text(self, selector):
        return self.page.text_content(selector)

    def rows(self, selector="#table tbody"):
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.page.eval_on_selector_all(f"{selector} tr", cells)

    def click(self, label):
        self.page.locator("button").get_by_text(label, exact=True).first.click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.text("#status")

    def point(self, row, share):
        """What the status line says of the box at this share of the graph's width."""
        canvas = self.page.locator("#flames").bounding_box()
        self.page.mouse.move(canvas["width"] * share, canvas["y"] + (row + 0.5) * ROW_HEIGHT)
        return self.text("#status")

    def zoom(self, row, share):
        self.point(row, share)
        self.page.mouse.down()
        self.page.mouse.up()

    def colour(self, row, share, y=1):
        """The name in style.css of a pixel's colour."""
        find = """([y, share]) => {
            const flames = document.getElementById("flames");
            const canvas = new OffscreenCanvas(flames.width, flames.height);
            canvas.getContext("2d").drawImage(flames, 0, 0);
            const pixel = canvas.getContext("2d").getImageData(canvas.width * share, y, 1, 1);
            const [r, g, b] = pixel.data;
            const hex = "#" + (r << 16 | g << 8 | b).toString(16).padStart(6, "0");
            const style = getComputedStyle(flames);
            return "interpreted c1 c2 inlined native jvm kernel marker match more less same"
                .split(" ")
                .find(name => style.getPropertyValue(`--${name}`) === hex);
        }"""
        return self.page.evaluate(find, [row * ROW_HEIGHT + y, share])

    def samples(self, selector="#selection"):
        return int(re.search(r"([\d,]+) sample", self.text(selector))[1].replace(",", ""))


@pytest.fixture
def viewer(tab):
    problems = []
    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(error.stack),
        "request": lambda request: request.is_navigation_request() or problems.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield Viewer(tab)
    tab.emulate_media(color_scheme="light")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems


def test_the_agent_writes_a_page_that_says_what_was_measured(viewer, classes, tmp_path):
    viewer.open(run_phases(classes, tmp_path / "x.html"))
    assert viewer.text("#program") == f"Phases {MARKUP}"
    facts = viewer.page.locator("#facts span").all_text_contents()
    expected = ["cpu every 2 ms", r"[\d.]+ m?s long", r"[\d,]+ samples", r"[\d.]+% incomplete"]
    assert all(map(re.fullmatch, [*expected, r".*\b21\..*", ".+"], facts, strict=True))
    assert viewer.samples() == viewer.samples("#facts span:nth-child(3)") > 0
    viewer.click("wall")
    assert viewer.text("#facts span").startswith("wall every")


def test_boxes_have_their_shares_and_the_colours_of_their_kinds(viewer, shop):
    viewer.open(shop)
    assert viewer.point(2, 0.3) == "com.acme.Shop.price · 50.0%, 500 samples · C2 80.0%, C1 20.0%"
    assert "50.0%, 500 samples" in viewer.text("#tooltip")
    assert viewer.point(2, 0.6).startswith("com.acme.App$$Lambda.run · 20.0%")
    boxes = [(1, 0.5), (2, 0.3), (3, 0.35), (4, 0.1), (2, 0.8), (3, 0.8), (4, 0.8)]
    colours = ["interpreted", "c2", "c1", "inlined", "jvm", "native", "kernel"]
    assert [viewer.colour(*box) for box in boxes] == colours
    assert [viewer.colour(2, share, y=16) for share in (0.39, 0.41)] == ["c2", "c1"]
    legend = viewer.page.locator("#legend li").all_text_contents()
    assert legend == ["interpreted", "C1", "C2", "inlined", "Java", "native", "C++", "kernel"]
    assert viewer.page.is_hidden("#time") and viewer.page.is_hidden("#thread")


def test_labels_lose_their_package_before_their_method(viewer, tmp_path):
    name = "organisation.enterprise.application.Warehouse{}.restock"
    stacks = "".join(f"{name.format(i)} {n}\n" for i, n in enumerate([660, 170, 145, 60]))
    viewer.open(page_of(write(tmp_path, "x.collapsed", stacks)))
    labels = viewer.page.evaluate("""() => {
        const labels = [];
        CanvasRenderingContext2D.prototype.fillText = text => labels.push(text);
        CanvasRenderingContext2D.prototype.measureText = text => ({width: 7 * text.length});
        dispatchEvent(new Event("resize"));
        return labels;
    }""")
    shortened = ["o.e.a.Warehouse1.restock", "Warehouse2.restock", "restock"]
    assert labels == ["all", name.format(0), *shortened]


def test_a_click_zooms_and_back_undoes_it(viewer, shop):
    viewer.open(shop)
    viewer.zoom(2, 0.8)
    assert viewer.point(3, 0.01).startswith("write · 15.0%")
    viewer.page.go_back()
    assert viewer.point(3, 0.01).startswith("com.acme.Shop.price · 30.0%")


def test_chains_fold_unless_they_match(viewer, shop):
    viewer.open(shop)
    assert viewer.point(1, 0.9).startswith("4 folded frames")
    assert viewer.point(2, 0.9).startswith(f"{MARKUP} · 15.0%")
    viewer.zoom(1, 0.9)
    assert viewer.point(2, 0.9).startswith("a.A.two")
    viewer.open(shop, "search=two")
    assert viewer.colour(2, 0.9) == "match"


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("PRICE", "No match"),
        ("shop.price", "50.0%, 500 samples"),
        ("price|rate", "70.0%, 700 samples"),
        ("App$$Lambda", "20.0%, 200 samples"),
        ("alert(", "15.0%, 150 samples"),
    ],
)
def test_a_search_counts_each_sample_once(viewer, shop, text, total):
    viewer.open(shop)
    viewer.page.fill("#search", text)
    assert viewer.text("#matches") == total


def test_the_keyboard_moves_zooms_and_searches(viewer, shop):
    viewer.open(shop)
    assert viewer.press("ArrowDown", "ArrowDown", "ArrowRight").startswith("com.acme.App$$Lambda")
    assert viewer.press("Enter", "ArrowDown").startswith("com.acme.Tax.rate · 20.0%")
    assert viewer.text("#panel h2") == "com.acme.App$$Lambda.run"
    assert viewer.press("ArrowUp", "ArrowLeft").startswith("com.acme.App$$Lambda")
    assert viewer.press("Backspace").startswith("com.acme.App.main")
    assert viewer.press("Escape").startswith("all")
    assert viewer.press("/", *"rate", "Enter").startswith("com.acme.Tax.rate · 30.0%")
    assert "20.0%, 200" in viewer.press("n")
    assert "10.0%, 100" in viewer.press("N", "N")
    assert viewer.press("0", "i", "ArrowDown").startswith("com.acme.Tax.rate · 60.0%")
    assert viewer.press("ArrowDown").startswith("com.acme.Shop.price · 40.0%")
    viewer.press("2", "?")
    assert viewer.page.is_visible("#table") and viewer.page.is_visible("#help")


def test_the_method_table_sorts_and_leads_to_callers_and_callees(viewer, shop):
    viewer.open(shop)
    assert viewer.rows("#hottest")[0] == ["60.0%", "Tax.rate"]
    viewer.click("Methods")
    assert viewer.rows()[0] == ["60.0%", "60.0%", "600", "com.acme.Tax.rate"]
    viewer.click("Total")
    assert [row[1] for row in viewer.rows()[:3]] == ["85.0%", "60.0%", "50.0%"]
    viewer.click("Method")
    viewer.press("Enter")
    assert [viewer.rows()[i][3] for i in (0, -1)] == ["write", MARKUP]
    viewer.page.click("#table [title='com.acme.Shop.price']")
    assert viewer.rows("#callers") == [["100.0%", "App.main"], ["60.0%", "Shop.price"]]
    assert viewer.rows("#callees") == [["80.0%", "Tax.rate"], ["60.0%", "Shop.price"]]
    viewer.page.click("#callees button")
    viewer.click("Graph callers")
    assert viewer.point(0, 0.5).startswith("com.acme.Tax.rate · 60.0%")
    assert viewer.point(1, 0.9).startswith("com.acme.App$$Lambda.run · 20.0%")
    viewer.page.click("#callers button")
    viewer.click("Graph callees")
    assert viewer.point(1, 0.7).startswith("com.acme.Tax.rate · 10.0%")


def test_a_method_has_its_hot_lines(viewer, phases):
    source = (ROOT / "tests" / "java" / "Phases.java").read_text()
    line = source[: source.index("// the hot line")].count("\n") + 1
    viewer.open(phases, "method=Phases.early")
    assert viewer.rows("#lines")[0][1] == f"line {line}"
    assert "interpreted 100.0%" in viewer.text("#panel")


def test_idle_threads_are_folded_and_counted(viewer, phases):
    wall = report(phases.with_suffix(".jfr"), "-e", "wall")
    viewer.open(phases, "event=wall&thread=pool-*&search=getTask")
    assert viewer.samples("#idle") > 0.9 * wall.matching("getTask") > 0
    viewer.page.fill("#thread", "")
    viewer.page.fill("#search", "Phases.doze")
    assert viewer.samples("#matches") == wall.matching("Phases.doze") > 0
    assert viewer.samples() + viewer.samples("#idle") == wall.total
    viewer.page.uncheck("#folds-idle")
    assert viewer.samples() == wall.total


def test_threads_are_chosen_by_pattern_or_from_their_table(viewer, phases):
    recording = phases.with_suffix(".jfr")
    viewer.open(phases, "idle=1")
    viewer.press("e", "t", *"pool-?-*")
    assert viewer.samples() == report(recording, "-e", "wall", "--thread", "pool-*").total
    assert "pool-1-thread-*" in viewer.page.locator("option").all_text_contents()
    viewer.click("Threads")
    assert ["sleeping", MARKUP] in [row[3:] for row in viewer.rows()]
    viewer.click(MARKUP)
    assert viewer.samples() == report(recording, "-e", "wall", "--thread", "<*").total


def test_a_time_is_chosen_by_dragging_or_typing(viewer, phases):
    viewer.open(phases, "search=Phases.late")
    everything, late = viewer.samples(), viewer.samples("#matches")
    box = viewer.page.locator("#timeline").bounding_box()
    viewer.page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 9)
    viewer.page.mouse.down()
    viewer.page.mouse.move(0, box["y"] + 9)
    viewer.page.mouse.up()
    first = viewer.samples()
    assert first > 0 and viewer.text("#matches") == "No match"
    middle = viewer.page.input_value("#to")
    viewer.page.click("#timeline")
    viewer.page.fill("#from", middle)
    viewer.press("Enter")
    assert (viewer.samples(), viewer.samples("#matches")) == (everything - first, late)


def test_a_batch_of_wall_samples_is_spread_over_its_time(viewer, classes, tmp_path):
    recording = tmp_path / "x.jfr"
    agent = f"-agentpath:{ASYNC_PROFILER}=start,event=wall,interval=5ms,file={recording}"
    run([ANY_JDK.java, agent, "-cp", classes, "Phases", "sleeper"])
    viewer.open(page_of(recording), "event=wall&thread=sleeper")
    everything = viewer.samples()
    assert everything == report(recording, "-e", "wall", "--thread", "sleeper").total
    end = float(viewer.page.input_value("#to"))
    viewer.page.fill("#from", str(end - 0.4))
    viewer.press("Enter")
    assert 0 < viewer.samples() < everything


def test_the_url_keeps_the_view(viewer, phases):
    viewer.open(phases, "to=0.7")
    viewer.press("e", "d", "f", "t", *"main", "Enter", "/", *"spin", "Enter")
    parts = ["#facts", "#selection", "#matches", "#status", "#panel", "#theme"]
    before = [viewer.text(part) for part in parts]
    assert before[3].startswith("Phases.spin")
    viewer.open(phases, viewer.page.url.partition("#")[2])
    assert [viewer.text(part) for part in parts] == before


def test_a_url_from_another_page_does_no_harm(viewer, phases):
    viewer.open(phases, "event=x&view=constructor&zoom=zz.-1&from=x&to=1e99&root=x&method=%&sort=x")
    assert viewer.text("#status").startswith("all · 100.0%")


def test_a_page_with_no_samples_says_so(viewer, tmp_path):
    agent = f"-agentpath:{AGENT}=interval=10s,file={tmp_path}/x.html"
    run([ANY_JDK.java, agent, "-version"])
    viewer.open(tmp_path / "x.html")
    viewer.press("ArrowDown", "Enter", "i", "n", "2")
    assert viewer.text("#selection").startswith("No samples: ")


def test_the_theme_follows_the_system_until_it_is_chosen(viewer, shop):
    viewer.open(shop)
    body = viewer.page.locator("body")
    viewer.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", "rgb(20, 23, 28)")
    assert viewer.colour(1, 0.5) == "interpreted"
    viewer.click("Light")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")


def test_the_policy_allows_only_the_viewers_own_code(viewer, shop):
    viewer.open(shop)
    policy = viewer.page.get_attribute("meta[http-equiv]", "content")
    assert re.match(r"default-src 'none'; script-src 'sha256-\S+'; style-src 'sha256-\S+';", policy)


@pytest.mark.parametrize("options", [[], ["--exclude", "*1*1*"]], ids=["all", "filtered"])
def test_totals_equal_those_of_the_text_report(viewer, tmp_path, options):
    recording = record_rich(tmp_path).path
    page = page_of(recording, *options)
    for event in "cpu", "wall":
        run([SUREFOOT, "report", recording, *options, "-e", event, "-o", tmp_path / "x.txt"])
        text = (tmp_path / "x.txt").read_text()
        viewer.open(page, f"event={event}&view=methods&idle=1")
        assert viewer.samples() == int(re.match(r"\w+: +(\d+)", text)[1])
        assert re.search(r"Incomplete: (\S+)", text)[1] + " incomplete" in viewer.text("#facts")
        state = r".{15}  " if event == "wall" else ""
        rows = re.findall(rf"^ *(\S+)% +(\S+)% +\S+  {state}(.*)$", text, re.MULTILINE)
        expected = {name: (float(own), float(total)) for own, total, name in rows}
        shown = [row for row in viewer.rows() if not row[5].startswith("[incomplete")]
        assert len(shown) > 5
        for own, total, *_, name in shown:  # C and JavaScript round a half differently
            assert (float(own[:-1]), float(total[:-1])) == pytest.approx(expected[name], abs=0.11)


def test_a_very_large_and_deep_page_is_right(viewer, tmp_path):
    write_large_profile(tmp_path / "x.collapsed")
    viewer.open(page_of(tmp_path / "x.collapsed"), "search=Fork3.way7")
    assert (viewer.samples(), viewer.samples("#matches")) == (100000, 8000)
    viewer.page.fill("#search", f"level{DEEPEST - 1}")
    assert viewer.press("Enter").startswith(f"com.acme.Deep.level{DEEPEST - 1} · 20.0%")
    assert viewer.point(2, 0.5).startswith(f"com.acme.Deep.level{DEEPEST - 2} ")
    viewer.page.reload()
    assert viewer.colour(3, 0.5) == "match"


def test_a_comparison_shows_what_grew_and_what_disappeared(viewer, tmp_path):
    before = write(tmp_path, "a.collapsed", f"main;slow 1000\nmain;{MARKUP} 1000\nmain;same 500\n")
    after = write(tmp_path, "b.collapsed", "main;slow 2000\nmain;same 500\n")
    run([SUREFOOT, "diff", before, after, "-o", tmp_path / "x.html"])
    viewer.open(tmp_path / "x.html")
    assert viewer.point(2, 0.3) == "slow · 1,000 samples → 2,000 samples, +100.0%"
    assert viewer.point(2, 0.7) == f"{MARKUP} · 1,000 samples → 0 samples, gone"
    assert [viewer.colour(2, share) for share in (0.7, 0.9)] == ["less", "same"]
    viewer.click("Changes")
    real = {row[6]: row[5] for row in viewer.rows() if row[5] != "within noise"}
    assert real == {"slow": "slower", MARKUP: "gone"}


def test_a_comparison_leaves_out_the_machines_drift_as_its_table_does(viewer, tmp_path):
    def stacks(common, odd):
        lines = [f"App.main;App.step{n} {common}\n" for n in range(10)]
        return "".join(lines) + f"App.main;App.odd {odd}\n"

    before = write(tmp_path, "a.collapsed", stacks(10000, 1000))
    after = write(tmp_path, "b.collapsed", stacks(11000, 3300))
    table = run([SUREFOOT, "diff", before, after, "-o", tmp_path / "x.html"]).stderr
    assert re.search(r"1000 +3300 +\+2000 .* slower +App\.odd", table)
    viewer.open(tmp_path / "x.html")
    lines = dict(re.findall(r"^(\w+): +(\S+%)", table, re.M))
    whole = "{Change} · Machine's drift {Drift} · Net {Net} ± ".format_map(lines)
    assert whole in viewer.text("#selection") and lines["Drift"] == "+10.0%"
    assert f"Real {lines['Real']}" in viewer.text("#selection")
    assert viewer.point(2, 0.05).endswith("11,000 samples, +10.0%, or +0.0% without drift")
    assert viewer.colour(2, 0.05) == "same"
    assert viewer.rows("#hottest") == [["+2,000 samples", "App.odd"]]
    viewer.click("Changes")
    assert viewer.rows()[0][2:4] == ["+2,000 samples", "+200.0%"]


def test_a_comparison_has_the_remarks_of_its_table(viewer, tmp_path):
    before, after = (
        write(tmp_path, f"{count}.collapsed", "".join(f"App.step{n} {count}\n" for n in range(10)))
        for count in (1000, 2000)
    )
    table = run([SUREFOOT, "diff", before, after, "-o", tmp_path / "x.html"]).stderr
    viewer.open(tmp_path / "x.html")
    shown = " ".join(viewer.text("#remarks").split())
    assert "gives no interval" in shown and "more than --drift allows: the work" in shown
    assert shown in " ".join(table.replace("Remark:", "").split())


def test_every_marker_is_grey(viewer, tmp_path):
    markers = ["[pinned]", "[frames being thawed]", "[frames left out]", "[missing C frames]"]
    stacks = write(tmp_path, "a.collapsed", "".join(f"{marker} 100\n" for marker in markers))
    run([SUREFOOT, "report", stacks, "-o", tmp_path / "x.html"])
    viewer.open(tmp_path / "x.html")
    assert [viewer.colour(1, share) for share in (0.2, 0.45, 0.7, 0.95)] == ["marker"] * 4


def test_a_c_function_is_not_said_to_have_no_wall_time_of_its_own(viewer, phases):
    viewer.open(phases, "event=wall&idle=1&method=Thread::call_run")
    assert "only Java methods have self time" in viewer.text("#panel")
    viewer.open(phases, "event=wall&method=Phases.doze")
    assert "Self " in viewer.text("#panel")


def test_bytes_classes_and_labels(viewer, mixed, tmp_path):
    page = page_of(shutil.copy(mixed, tmp_path / "mixed.jfr"))
    viewer.open(page)
    viewer.click("alloc")
    assert "alloc every 64 KB" in viewer.text("#facts")
    total = report(mixed, "-e", "alloc").total
    assert viewer.text("#selection") == f"Showing {total / 2**20:.0f} MB"
    assert [row[1] for row in viewer.rows("#classes")[:2]] == ["byte[]", "long[]"]
    viewer.click("Methods")
    assert viewer.rows()[0][2:] == ["180 MB", "180 MB", "Memory.huge"]
    viewer.click("Labels")
    assert [row[2] for row in viewer.rows()] == ["phase=memory", "phase=</script>"]
    viewer.click("phase=</script>")
    labelled = report(mixed, "-e", "alloc", "--label", "phase=</script>").total
    assert viewer.text("#selection") == f"Showing {labelled / 2**20:.3g} MB"
    viewer.click("Threads")
    assert [row[2] for row in viewer.rows()] == ["main"]
    viewer.open(page, "event=lock")
    assert re.fullmatch(r"Showing [\d.]+ m?s", viewer.text("#selection"))

"""The report, in a real browser."""

import shutil

import pytest

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

MARKUP = "-DX='</script><img src=x onerror=alert(1)><b>&lt;%{y}$é$'"
SECTIONS = (
    "findings scaling ratios heat-maps speed-up roofline loops occupancy threads failures points provenance"
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_report(browser, analyse, tmp_path):
    """Fails the test if the page reports an error or asks for anything but itself."""
    page, problems = browser.new_page(offline=True), []
    path = tmp_path / "new folder" / "report.html"
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url != path.as_uri() and problems.append(request.url))

    def open_it(*arguments):
        outcome = analyse("report", "demo", "-o", path, *arguments)
        assert outcome.status == 0, outcome.err
        page.goto(path.as_uri())
        return page

    yield open_it
    page.close()
    assert problems == []


def sections(page):
    return page.eval_on_selector_all("section", "all => all.map(section => section.id)")


def drawn(page, kind):
    figure = page.locator(f"figure[data-kind={kind}]").first
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".xtick").first).to_be_attached()
    return figure


def test_every_section_is_drawn_and_responds(write_full_run, open_report):
    write_full_run()
    page = open_report()
    assert sections(page) == SECTIONS.split()
    findings = page.inner_text("#findings")
    assert (
        findings.index("2 of 62 points failed")
        < findings.index("-G is 9.00× slower")
        < findings.index("-O3 is 2.00×")
    )
    for sentence in ("vectorised", "grows as size^2", "cuda (no flags) overtakes add2d plain -O3", "barrier"):
        assert sentence in findings
    marks = {
        "ratios": 7,
        "speed-up": 4,
        "roofline": 32,
        "occupancy": 3,
        "shares": 16,
        "timeline": 24,
        "curves": 56,
    }
    for kind, count in marks.items():
        expect(drawn(page, kind).locator(".cartesianlayer .point")).to_have_count(count)

    curves = drawn(page, "curves")
    curves.locator(".cartesianlayer .point").nth(7).hover(force=True)
    expect(curves.locator(".hovertext")).to_contain_text("size 4096: 2")
    curves.locator(".legendtoggle").first.click()
    expect(curves.locator(".cartesianlayer .point")).to_have_count(48)
    expect(drawn(page, "heat-map")).to_contain_text("5.50")
    assert "vectorised ×8" in page.inner_text("#loops") and "63" in page.inner_text("#occupancy")
    assert "L2 1 MiB" in page.inner_text("#provenance")


def test_users_text_stays_text(write_full_run, open_report):
    write_full_run(flags=MARKUP, tag=MARKUP, command=MARKUP)
    page = open_report("--where", "kernel == 'add2d' and '<i>' != flags")
    for place in ("header", "#findings", "#scaling details", "#failures", "#points", "#provenance"):
        assert MARKUP in page.text_content(place)
    for kind in ("curves", "ratios", "heat-map"):
        shown = drawn(page, kind).locator(".plot").text_content()
        assert "-DX='</script><img" in shown and "<b>&lt;%{y}$é$'" in shown
    assert page.locator("img, i").count() == 0


def test_sections_without_data_are_absent(write_run, open_report):
    write_run([{"status": "crashed", "message": "SIGSEGV"}], state="interrupted")
    page = open_report()
    assert sections(page) == ["findings", "failures", "points", "provenance"]
    assert "This run is interrupted" in page.inner_text("#findings")


def test_a_large_run_is_thinned_but_every_point_can_be_found(write_large_run, open_report):
    write_large_run(50)
    page = open_report()
    expect(drawn(page, "curves")).to_contain_text("Showing 8 of 500 curves")
    expect(drawn(page, "ranking")).to_contain_text("500 configurations at size 16384")
    count, rows = page.locator("#points output"), page.locator("#points tbody tr")
    expect(count).to_have_text("1 to 20 of 5,000")
    page.click("text=Next")
    expect(count).to_have_text("21 to 40 of 5,000")
    page.fill("#points input", "block=5 -DF=9")
    expect(count).to_have_text("1 to 10 of 10")
    for size in ("32", "16384"):
        page.click("#points th >> text=time")
        expect(rows.first.locator("td").nth(1)).to_have_text(size)

import shutil

import pytest

from askless.report import write_report

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    if found is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    # Stopped after each module: while it runs, Playwright holds this thread's event loop.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "run.journal"


@pytest.fixture
def show(browser, journal, tmp_path):
    """Open the journal's report. It may raise no error and load nothing but itself."""
    context, problems, path = browser.new_context(offline=True), [], tmp_path / "report.html"

    context.set_default_timeout(15_000)

    def open_report(width=1000, height=2600, written=False, **options):
        if not written:
            write_report(journal, path, **options)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("dialog", problems.append)
        page.on(
            "request", lambda request: request.url != path.as_uri() and problems.append(request)
        )
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert not problems

"""Real Chromium for tests. Import `chromium` and `page` into a conftest.py or a test module.

A test that uses `page` fails on any console error, uncaught exception or request outside the page's origin.
"""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

SETTING = "ANIMASK_CHROMIUM"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # A stray request is then noted and fails, and never leaves the machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
_MILLISECONDS = 60_000
"""Only a failing test waits this long. A busy machine must not fail a sound one."""


@contextmanager
def launched():
    named = os.environ.get(SETTING)
    program = next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)
    if named and not program:
        pytest.fail(f"{SETTING} names {named}, which is not a program.")
    if not program:
        pytest.skip(f"no Chromium: install one, or name it in {SETTING}")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=_MILLISECONDS)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=list(_FLAGS))
        yield browser
        browser.close()


@contextmanager
def watched(browser, **options):
    """A page in a profile of its own. The tabs that it opens are watched too."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
    context.set_default_timeout(_MILLISECONDS)
    faults = []

    def requested(request):
        if request.url.startswith(("data:", "blob:")):
            return
        # The first address that a test opens, from a blank page, sets the origin.
        own = {urlsplit(page.url)[:2] for page in context.pages if page.url not in ("", "about:blank")}
        if own and urlsplit(request.url)[:2] not in own:
            faults.append(f"outside request: {request.url}")

    context.on("request", requested)
    context.on("console", lambda said: said.type == "error" and faults.append(f"console: {said.text}"))
    context.on("weberror", lambda thrown: faults.append(f"uncaught: {thrown.error.stack or thrown.error}"))
    try:
        yield context.new_page()
    finally:
        found = list(faults)
        context.close()
        assert not found, "\n".join(found)


# Not for the session: Playwright keeps a loop running in this thread, and async tests need their own.
@pytest.fixture(scope="module")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    with watched(chromium) as opened:
        yield opened

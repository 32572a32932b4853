"""A real Chromium, for the explorer's tests and its benchmark."""

import os
import shutil
from contextlib import contextmanager

NO_BROWSER = "Chromium is not on the PATH, and LIKELY_CHROMIUM does not name it"
_NAMES = ("chromium", "chromium-browser", "google-chrome")


def find_chromium():
    names = [os.environ["LIKELY_CHROMIUM"]] if os.environ.get("LIKELY_CHROMIUM") else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()

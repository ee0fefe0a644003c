"""A Chromium of the check's own, which can look up no host but the provider's."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, sync_playwright

from shared_domain.hosting.settings import BadSettings

OLDEST = 156
# It has WebMCP too, and costs half as much to run.
HEADLESS = "chromium-headless-shell"
NAMES = (
    HEADLESS,
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def _flags(origin: str) -> list[str]:
    return [
        "--enable-features=WebMCP",
        "--test-third-party-cookie-phaseout",
        "--disable-gpu",
        "--no-proxy-server",
        # Interception does not see redirects, sockets or the browser's own errands.
        f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {urlsplit(origin).hostname}",
    ]


@contextmanager
def browser_for(origin: str, chosen: Path | None) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        names = [str(chosen)] if chosen else [*NAMES, playwright.chromium.executable_path]
        seen = [f"{chosen} is not a program."] if chosen and not shutil.which(chosen) else []
        for path in filter(None, map(shutil.which, names)):
            try:
                browser = playwright.chromium.launch(executable_path=path, args=_flags(origin))
            except Error:
                seen.append(f"{path} did not start.")
                continue
            if int(browser.version.partition(".")[0]) >= OLDEST:
                yield browser
                return
            seen.append(f"{path} is version {browser.version}.")
            browser.close()
    install = shlex.join([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"])
    raise BadSettings(
        " ".join([f"The check needs Chrome or Chromium {OLDEST} or newer.", *seen])
        + f" Name one with --browser, or install one:\n  {install}"
    )

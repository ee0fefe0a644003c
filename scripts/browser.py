"""Print the path of a Chrome or Chromium with WebMCP for the tests, installing one if there is none."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from root_host.checker.browser import HEADLESS, NAMES, OLDEST


def usable(name: str) -> str | None:
    if not (path := shutil.which(name)):
        return None
    answer = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"Chrom\D*(\d+)\.", answer)
    return str(Path(path).absolute()) if version and int(version[1]) >= OLDEST else None


def succeeds(*command: str) -> bool:
    # Standard output is kept for the path.
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(command, stdout=sys.stderr, env=environment).returncode == 0


def from_debian() -> str | None:
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        return None
    print("Installing Debian's Chromium", file=sys.stderr)
    succeeds("apt-get", "update", "-qq")
    succeeds("apt-get", "install", "-qq", "--no-install-recommends", HEADLESS, "fonts-liberation")
    return usable(HEADLESS)


def from_playwright() -> str | None:
    from playwright.sync_api import sync_playwright

    succeeds(sys.executable, "-m", "playwright", "install", "--no-shell", "chromium")
    with sync_playwright() as playwright:
        return usable(playwright.chromium.executable_path)


def browser() -> str:
    wanted = f"Chrome or Chromium {OLDEST} or newer"
    if chosen := os.environ.get("ROOTDESK_TEST_BROWSER"):
        return usable(chosen) or sys.exit(f"Error: ROOTDESK_TEST_BROWSER ({chosen}) is not {wanted}.")
    quickest = usable(HEADLESS) or (from_debian() if os.environ.get("ROOTDESK_TEST_EVERYTHING") else None)
    found = quickest or next(filter(None, map(usable, NAMES)), None) or from_debian() or from_playwright()
    return found or sys.exit(f"Error: Could not install {wanted}. Name one in ROOTDESK_TEST_BROWSER.")


if __name__ == "__main__":
    print(browser())

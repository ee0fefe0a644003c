"""Runs the reference pass on a fresh demo, and photographs it for the README and the docs."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Locator, expect, sync_playwright

from tests.harness.desktop import launch, open_desktop, reference_pass
from tests.harness.stack import Stack

FOLDER = Path(__file__).parents[1] / "docs/images"
POINTER = [(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)]
MOVES, MOVE_MS = 10, 35

# A record's trip is stopped and stepped through, so that a slow machine gives the same recording.
HOLD_TRIPS = """
window.trips = [];
const animate = Element.prototype.animate;
Element.prototype.animate = function (...given) {
  const trip = animate.apply(this, given);
  trip.pause();
  trips.push(trip);
  return trip;
};
"""


class Recording:
    """Screenshots hold no pointer, so one is drawn where each click lands."""

    def __init__(self, browser: Browser, stack: Stack) -> None:
        self.desktop = open_desktop(browser, stack, script=HOLD_TRIPS)
        self.frames: list[tuple[Image.Image, int]] = []
        self.pointer = (720.0, 700.0)

    def shoot(self, ms: int) -> Image.Image:
        self.screen = Image.open(BytesIO(self.desktop.page.screenshot())).convert("RGB")
        self._add(ms)
        return self.screen

    def _add(self, ms: int) -> None:
        frame, (x, y) = self.screen.copy(), self.pointer
        ImageDraw.Draw(frame).polygon([(x + dx, y + dy) for dx, dy in POINTER], "black", "white")
        self.frames.append((frame, ms))

    def click(self, target: Locator) -> None:
        box, (x, y) = target.bounding_box(), self.pointer
        assert box
        for move in range(1, MOVES + 1):
            part = 1 - (1 - move / MOVES) ** 3
            self.pointer = (
                x + (box["x"] + box["width"] * 0.7 - x) * part,
                y + (box["y"] + box["height"] * 0.6 - y) * part,
            )
            self._add(MOVE_MS if move < MOVES else 450)
        target.click()
        self.desktop.page.mouse.move(0, 0)

    def save(self, path: Path) -> None:
        (first, *rest), durations = zip(*self.frames, strict=True)
        first.save(path, save_all=True, append_images=rest, duration=durations, quality=82, kmax=0)


def record(browser: Browser, stack: Stack) -> None:
    recording = Recording(browser, stack)
    desktop, page = recording.desktop, recording.desktop.page
    steps = page.get_by_role("group", name="Steps").get_by_role("button")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    recording.shoot(1400)

    desktop.start(reference_pass(), title="Open a case for Ada")
    expect(steps).to_contain_text(["Waiting for you", "Silent Mouse"])
    recording.shoot(2200)
    recording.click(desktop.app("Customers").get_by_role("button", name="Pick Ada Okafor"))

    expect(steps.last).to_contain_text("Waiting for you")
    expect(page).to_have_title("(1) Root")
    for ms in range(100, 950, 60):
        page.evaluate("(ms) => trips.forEach((trip) => (trip.currentTime = ms))", ms)
        recording.shoot(70)
    page.evaluate("trips.forEach((trip) => trip.finish())")
    expect(page.locator(".flying")).to_have_count(0)
    recording.shoot(2600).save(FOLDER / "pass.png", optimize=True)
    recording.click(desktop.app("Cases").get_by_role("button", name="Save", exact=True))

    expect(steps.last).to_contain_text("Saved")
    expect(page).to_have_title("Root")
    recording.shoot(3200)
    recording.save(FOLDER / "pass.webp")

    page.emulate_media(color_scheme="dark")
    steps.last.click()
    expect(page.get_by_role("heading", name="Receipt")).to_be_visible()
    page.mouse.move(0, 0)
    recording.shoot(0).save(FOLDER / "receipt.png", optimize=True)
    assert desktop.errors == []


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Stack(Path(folder)) as demo, sync_playwright() as playwright:
        record(launch(playwright), demo)
    for path in sorted(FOLDER.iterdir()):
        print(f"{path.name}: {path.stat().st_size // 1000} KB")

import secrets
from itertools import combinations

from playwright.sync_api import expect

from tests.desktop.helpers import button, cases_about, inspector, open_panel, palette, type_draft
from tests.harness.desktop import Desktop, reference_pass

APPS = ("Customers", "Catalog", "Cases")


def box(desktop, label):
    return {name: round(value) for name, value in desktop.window(label).bounding_box().items()}


def middle(rect):
    return rect["x"] + rect["width"] / 2, rect["y"] + rect["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def overlap(a, b):
    return all(
        a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in (("x", "width"), ("y", "height"))
    )


def test_a_drag_or_resize_released_over_another_frame_ends_there(desktop):
    page = desktop.page
    desktop.show("Catalog")
    page.keyboard.press("Alt+Shift+ArrowUp")
    expect(button(page, "Maximise Catalog")).to_have_attribute("aria-pressed", "true")
    desktop.show("Customers")
    for edge in ("se", "nw", "ne", "sw", "n", "e", "s", "w"):
        before = box(desktop, "Customers")
        x, y = middle(desktop.window("Customers").locator(f"[data-edge={edge}]").bounding_box())
        by = -30 if len(edge) == 2 else 30
        dx, dy = by * (("e" in edge) - ("w" in edge)), by * (("s" in edge) - ("n" in edge))
        drag(page, (x, y), (x + dx, y + dy))
        page.mouse.move(x + 90, y + 90)
        after = box(desktop, "Customers")
        grown = after["width"] - before["width"], after["height"] - before["height"]
        assert grown == (by * bool(dx), by * bool(dy)), edge

    grip = after["x"] + 200, after["y"] + 15
    drag(page, grip, (grip[0] + 120, grip[1] + 100))
    page.mouse.move(40, 600)
    assert box(desktop, "Customers") == after | {"x": after["x"] + 120, "y": after["y"] + 100}

    whole = box(desktop, "Catalog")
    drag(page, (grip[0] + 120, grip[1] + 100), (2, 60))
    quarter = box(desktop, "Customers")
    assert (quarter["x"], quarter["y"]) == (whole["x"], whole["y"])
    assert (
        abs(quarter["width"] * 2 + 8 - whole["width"])
        <= 1
        >= abs(quarter["height"] * 2 + 8 - whole["height"])
    )

    dock, lab = page.locator("#dock-apps").get_by_role("button"), button(page, "Open Lab")
    drag(page, middle(lab.bounding_box()), (20, 600))
    expect(dock).to_contain_text(["Lab", *APPS])
    lab.hover()
    page.mouse.down()
    page.mouse.move(1400, 600, steps=2)
    expect(dock).to_contain_text([*APPS, "Lab"])
    expect(lab).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    lab.hover()
    page.mouse.up()
    expect(dock).to_contain_text(["Lab", *APPS])
    expect(desktop.window("Lab")).to_be_hidden()
    lab.click()
    expect(desktop.window("Lab")).to_be_visible()


def test_a_draft_outlasts_every_move_and_closing_asks_first(desktop):
    page = desktop.page
    name = type_draft(desktop, "Half a na")
    page.keyboard.press("Control+K")
    page.get_by_role("combobox", name="Search apps and commands").press("Escape")
    expect(name).to_be_focused()
    desktop.frame("Customers").evaluate("window.sameDocument = true")
    desktop.show("Catalog")
    desktop.show("Customers")
    palette(desktop, "tile", "Tile all windows")
    assert not overlap(box(desktop, "Customers"), box(desktop, "Catalog"))
    for action in ("Maximise", "Minimise"):
        button(page, f"{action} Customers").click()
    desktop.show("Customers")
    assert not desktop.call("close_window", provider="customers")["ok"]
    button(page, "Close Customers").click()
    question = page.get_by_role("dialog", name="Close Customers?")
    button(question, "Cancel").click()
    expect(name).to_have_value("Half a na")
    assert desktop.frame("Customers").evaluate("window.sameDocument")

    button(page, "Close Customers").click()
    button(question, "Close").click()
    expect(page.locator("iframe[title=Customers]")).to_have_count(0)
    desktop.show("Customers")
    expect(name).to_have_value("Half a na")
    assert desktop.errors == []


def test_layout_places_and_drafts_survive_reload_and_use_here(desktop, stack):
    page = desktop.page
    palette(desktop, "silent mouse", "Silent Mouse MOUS-")
    expect(desktop.app("Catalog").get_by_role("heading", name="Silent Mouse")).to_be_visible()
    palette(desktop, "snap right", "Snap right")
    palette(desktop, "unpin lab", "Unpin Lab")
    button(page, "Open Catalog").press("Shift+ArrowLeft")
    type_draft(desktop, "Before")
    layout = {label: box(desktop, label) for label in ("Customers", "Catalog")}

    def is_as_left(tab, draft):
        expect(tab.app("Customers").get_by_label("Name", exact=True)).to_have_value(draft)
        expect(tab.app("Catalog").get_by_role("heading", name="Silent Mouse")).to_be_attached()
        assert {label: box(tab, label) for label in layout} == layout
        dock = tab.page.locator("#dock-apps").get_by_role("button")
        expect(dock).to_contain_text(["Catalog", "Customers"])
        expect(dock.filter(has_text="Lab")).to_have_count(0)

    is_as_left(desktop.reload(), "Before")
    second = Desktop(stack, page.context.new_page(), desktop.account).open()
    expect(page.get_by_role("dialog", name="Root is open in another tab")).to_be_visible()
    expect(page.locator("iframe")).to_have_count(0)
    page.keyboard.press("Alt+Shift+1")
    assert page.locator("iframe").count() == 0, "Keys do nothing behind a dialog."
    is_as_left(second, "Before")
    second.app("Customers").get_by_label("Name", exact=True).fill("After")
    button(page, "Use here").click()
    is_as_left(desktop, "After")


def test_a_run_leaves_the_person_the_keyboard_and_stops_from_inside_a_frame(desktop):
    page, panel = desktop.page, open_panel(desktop, "waiting")
    search = desktop.show("Cases").get_by_role("searchbox")
    search.click()
    run = desktop.start(reference_pass()[:4])
    entry = panel.get_by_role("button", name="Pick one customer from")
    expect(entry).to_be_visible()
    page.keyboard.type("still here")
    expect(search).to_have_value("still here")
    assert not any(overlap(box(desktop, a), box(desktop, b)) for a, b in combinations(APPS, 2))

    button(page, "Minimise Customers").click()
    entry.click()
    expect(page.locator("iframe[title=Customers]")).to_be_focused()
    desktop.app("Customers").get_by_role("searchbox").focus()
    page.keyboard.press("Control+.")
    assert desktop.ended(run)["error"]["code"] == "STOPPED_BY_USER"
    expect(panel).to_contain_text("Nothing is waiting for you")

    run = desktop.start(reference_pass()[:2])
    button(page, "Stop everything").click()
    assert desktop.ended(run)["status"] == "stopped"
    expect(button(page, "Stop everything")).to_be_hidden()


def test_the_pass_by_keyboard_alone(desktop, stack):
    keyboard, subject = desktop.page.keyboard, secrets.token_hex(4)

    def press_until(keys, target):
        expect(target).to_be_visible()
        for _ in range(30):
            if target.evaluate("(element) => document.hasFocus() && element === document.activeElement"):
                return
            keyboard.press(keys)
        raise AssertionError(f"{keys} does not reach {target}")

    # Typed ahead of the answers: each time, a worse match is there first or may come first.
    for words, heading in (
        ("late", inspector(desktop).get_by_role("heading", name="Late package")),
        ("lin chen", desktop.app("Customers").get_by_role("heading", name="Lin Chen")),
    ):
        keyboard.press("Control+K")
        expect(desktop.page.get_by_role("dialog", name="Command palette")).to_be_visible()
        keyboard.type(f"{words}\n")
        expect(heading).to_be_visible()

    palette(desktop, "open a case", "Open a case")
    expect(inspector(desktop).get_by_label("Customer", exact=True)).to_be_focused()
    press_until("Tab", inspector(desktop).get_by_label("Subject"))
    keyboard.type(subject)
    keyboard.press("Enter")
    for label, name in (("Customers", "Pick Ada Okafor"), ("Cases", "Save")):
        expect(desktop.window(label)).to_contain_text("Waiting for you")
        expect(desktop.page).to_have_title("(1) Root")
        # The title may still be counting the wait before this one.
        press_until("Alt+Shift+Y", desktop.page.locator(f"iframe[title={label}]"))
        press_until("Tab", button(desktop.app(label), name))
        keyboard.press("Enter")
    expect(inspector(desktop).get_by_role("article")).to_contain_text("Done")
    assert len(cases_about(stack, subject)) == 1


def test_on_a_phone_each_question_fills_the_screen(open_desktop, stack):
    desktop = open_desktop(stack, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    button(desktop.page, "Try it").tap()
    for label, name in (("Customers", "Pick Ada Okafor"), ("Cases", "Reject")):
        target = button(desktop.app(label), name)
        expect(target).to_be_visible()
        assert box(desktop, label)["width"] == 390
        assert target.bounding_box()["height"] >= 32
        target.tap()
    button(desktop.page, "Inspector").tap()
    expect(inspector(desktop)).to_contain_text("rejected")
    assert desktop.page.evaluate("document.documentElement.scrollWidth") == 390

    palette(desktop, "dark theme", "Interface profile")
    inspector(desktop).get_by_label("Larger").check()
    expect(desktop.page.locator("html")).to_have_css("font-size", "18px")
    for name in ("Hide the inspector", "Inspector"):
        expect(button(desktop.page, name)).to_be_in_viewport(ratio=1)
    palette(desktop, "open catalog", "Open Catalog")
    expect(inspector(desktop)).to_be_hidden()
    assert desktop.errors == []

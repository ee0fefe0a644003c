"""Ways to break what stands between a run and its providers."""

from tests.harness.desktop import open_desktop

# The least to draw: no animation, and too narrow for the inspector to open by itself.
PLAIN = {"reduced_motion": "reduce", "viewport": {"width": 1100, "height": 720}}

# For every document of a desktop. It changes nothing until a fault is armed.
HOOKS = """
globalThis.faults = { lose: null, skip: 0, sockets: [], timers: [] };
const repeat = setInterval;
globalThis.setInterval = (work, ms) => (faults.timers.push(work), repeat(work, ms));
function isLost(text) {
  if (!faults.lose?.test(text) || faults.skip-- > 0) return false;
  faults.lose = null;
  return true;
}
const send = fetch;
globalThis.fetch = async (url, options) => {
  const response = await send(url, options);
  if (!isLost(`${url} ${options?.body}`)) return response;
  // The server has acted, and the page never hears of it.
  if (!faults.thenReload) throw new TypeError("Failed to fetch");
  location.reload();
  return new Promise(() => {});
};
globalThis.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    faults.sockets.push(this);
    this.addEventListener("message", (event) => this.mute && event.stopImmediatePropagation());
  }
  send(text) {
    if (this.mute) return;
    if (!isLost(text)) return super.send(text);
    this.close();
  }
};
"""


def open_breakable(browser, stack):
    return open_desktop(browser, stack, script=HOOKS, **PLAIN)


def lose_reply(document, pattern, skip=0, then_reload=False):
    """In a frame, the next reply to such a request. In Root's page, such a message, and its socket."""
    script = "([text, more]) => void Object.assign(faults, { lose: new RegExp(text) }, more)"
    document.evaluate(script, [pattern, {"skip": skip, "thenReload": then_reload}])


def drop_socket(desktop):
    desktop.page.evaluate("faults.sockets.at(-1).close()")


def mute_socket(desktop):
    """As when a network goes away: nothing passes, and neither end is told."""
    desktop.page.evaluate("faults.sockets.at(-1).mute = true")


def skip_interval(desktop):
    """Fires the page's newest repeating timer now."""
    desktop.page.evaluate("void faults.timers.at(-1)()")


def reload_frame(desktop, label):
    desktop.frame(label).evaluate("void setTimeout(() => location.reload())")


def use_here(desktop, and_back=True):
    """Another tab takes the desktop, and the first takes it back or is closed."""
    first, desktop.page = desktop.page, desktop.page.context.new_page()
    desktop.open()
    button = first.get_by_role("button", name="Use here")
    button.wait_for()
    if not and_back:
        return first.close()
    with first.expect_navigation():
        button.click()
    second, desktop.page = desktop.page, first
    desktop.connected()
    return second.close()


def restart(stack, child):
    stack.kill(child)
    stack.revive(child)

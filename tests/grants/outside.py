"""Plain sites that know nothing of Root, and a person who adds them and grants their tools."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

SHELF = """
<h1>Shelf</h1>
<label>Wish <input></label>
<script>
  window.calls = [];
  window.held = [];
  const text = { type: "object", properties: { title: { type: "string" } }, required: ["title"] };
  const reading = { readOnlyHint: true };
  const hold = (signal) => new Promise((resolve) => held.push({ resolve, signal }));
  window.tools = {
    "books.count": { description: "Count the books.", annotations: reading, run: () => ({ books: 3 }) },
    lend: { description: "Lend a book.", inputSchema: text, run: ({ title }) => `Lent ${title}` },
    slow_read: { description: "Read slowly.", annotations: reading, run: (_, signal) => hold(signal) },
    slow_write: { description: "Write slowly.", run: (_, signal) => hold(signal) },
    long: { description: "Say much.", annotations: reading, run: ({ size }) => "é".repeat(size) },
  };
  window.register = async () => {
    window.registered?.abort();
    window.registered = new AbortController();
    for (const [name, { run, ...tool }] of Object.entries(tools)) {
      const execute = async (input, { signal }) => (calls.push([name, input]), run(input, signal));
      const options = { signal: registered.signal, exposedTo: EXPOSED };
      await document.modelContext.registerTool({ name, ...tool, execute }, options);
    }
  };
  setTimeout(register, DELAY);
</script>
"""


class Sites(ThreadingHTTPServer):
    """One server, whose paths behave in different ways. It keeps each request's path and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Page)
        self.root, self.requests = "", []
        self.origin = f"http://shelf.localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class _Page(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        page = self.path.strip("/")
        self.send_response(302 if page == "moved" else 200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        if page == "moved":
            self.send_header("Location", f"http://other.localhost:{self.server.server_port}/")
        if page == "unframed":
            self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        exposed = json.dumps([] if page == "unexposed" else [self.server.root])
        body = SHELF.replace("EXPOSED", exposed).replace("DELAY", "1000" if page == "late" else "0")
        self.wfile.write(b"<h1>Shelf</h1>" if page == "toolless" else body.encode())


def panel(desktop, name=None, **query):
    if name:
        script = "([name, query]) => import('/app/static/panels.js').then((m) => m.openPanel(name, query))"
        desktop.page.evaluate(script, [name, query])
    return desktop.page.get_by_role("complementary", name="Inspector")


def add(desktop, label, url):
    """By hand. The desktop reloads, and tests the site."""
    form = panel(desktop, "sites")
    form.get_by_label("Label", exact=True).fill(label)
    form.get_by_label("URL").fill(url)
    with desktop.page.expect_event("load"):
        form.get_by_role("button", name="Add and test").click()
    desktop.connected()
    return panel(desktop)


def grant(desktop, provider, *tools, asking=None):
    """By hand; with no tools, all of them."""
    shown = panel(desktop, "site", provider=provider)
    shown.get_by_role("button", name="Test", exact=True).click()
    expect(shown.locator("#test-site[aria-busy]")).to_have_count(0)
    for label in [f"Grant {tool}" for tool in tools] or ["Select all"]:
        shown.get_by_label(label, exact=True).check()
    if asking:
        shown.get_by_label("Each call").select_option(asking)
    shown.get_by_role("button", name="Grant…").click()
    dialog = desktop.page.get_by_role("dialog", name="Approve")
    dialog.get_by_label("Password", exact=True).fill(desktop.stack.password)
    said = dialog.inner_text()
    dialog.get_by_role("button", name="Grant", exact=True).click()
    expect(dialog).to_have_count(0)
    expect(shown.locator("[name='tools[]']:checked")).to_have_count(0)
    return said


def invoke(desktop, provider, tool, **arguments):
    return desktop.call("invoke_granted_tool", provider=provider, tool=tool, arguments=arguments)


def begin(desktop, provider, tool, **arguments):
    """Start a call without waiting for it, and give a function that does."""
    script = """async (input) => {
      const { ask } = await import('/app/static/socket.js');
      window.pending = ask('gateway', { name: 'invoke_granted_tool', input, call: crypto.randomUUID() });
    }"""
    desktop.page.evaluate(script, json.dumps({"provider": provider, "tool": tool, "arguments": arguments}))
    return lambda: desktop.page.evaluate("pending")


def code(reply):
    assert not reply["ok"], reply
    return reply["error"]["code"]


def question(desktop):
    return desktop.page.get_by_role("group", name="Allow this call?")


def answer(desktop, button):
    question(desktop).get_by_role("button", name=button, exact=True).click()

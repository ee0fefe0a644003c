"""A provider that speaks the protocol without the kit, and has whichever faults a test gives it."""

import json
import secrets
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from flask import Flask, redirect, request, send_file
from itsdangerous import base64_decode
from werkzeug.serving import make_server

from providers.kit.core import RUNTIME
from root_host.checker.target import Target
from root_host.registry import Registered
from shared_domain.claims import Launch, Ticket
from shared_domain.codes import Code, Refused, fault
from shared_domain.contracts import Contract
from shared_domain.outcomes import Outcome, Receipt
from shared_domain.seals import Sealer


@contextmanager
def served(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield server.port
    finally:
        server.shutdown()
        thread.join()


class Faulty:
    def __init__(self, faults, root, picture=""):
        self.faults, self.root, self.picture = set(faults), root, picture
        self.sealer = Sealer("memos", [secrets.token_hex(32)])
        self.memos, self.operations, self.nonces, self.person = [], {}, set(), None
        self.tools = {
            "search_memos": self.tool("search_memos", "query", "search", "search<memos.memo>"),
            "add_memo": self.tool("add_memo", "text", "write", "memos.memo"),
        }
        if "edits-quietly" in self.faults:
            self.tools |= {
                "select_memo": self.tool("select_memo", "from", "select", "memos.memo", "search<memos.memo>"),
                "open_memo": self.tool("open_memo", "memo", "open", "memos.memo", "memos.memo"),
                "pin_memo": self.tool("pin_memo", "memo", "write", "memos.memo", "memos.memo"),
            }
            self.memos, self.version = ["An old one"], 1
        self.app = Flask(__name__)
        self.app.get("/")(self.page)
        self.app.get("/healthz")(self.health)
        self.app.get("/<name>.js")(self.script)
        self.app.post("/<name>")(self.respond)

    def target(self, port, **options):
        provider = Registered(
            "memos", "Memos", f"http://memos.localhost:{port}", keys=tuple(self.sealer.keys)
        )
        return Target(provider, self.root, **{"patience": 60} | options)

    def tool(self, name, field, kind, gives, takes=None):
        schema = {
            "type": "object",
            "properties": {field: {"type": "string"}},
            "required": [field],
            "additionalProperties": "loose" in self.faults,
            "x-root": {"kind": kind, "gives": gives, "takes": {field: takes} if takes else {}},
        }
        return Contract(
            name=name, description="Memos. " * (99 if "wordy" in self.faults else 1), input_schema=schema
        )

    def page(self):
        headers = {"Content-Security-Policy": f"frame-ancestors {self.root}", "Origin-Agent-Cluster": "?1"}
        if "any-framer" in self.faults:
            headers = {}
        if "unframeable" in self.faults:
            headers = {"X-Frame-Options": "DENY", "Origin-Agent-Cluster": "?1"}
        if "another-root" in self.faults:
            headers["Content-Security-Policy"] = "frame-ancestors http://other.localhost"
        if "redirecting" in self.faults:
            return redirect(f"{self.root}/sign-in")
        if "no-tools-policy" in self.faults:
            headers["Permissions-Policy"] = "tools=()"
        if "lax-cookie" in self.faults:
            headers["Set-Cookie"] = "csrf=1; SameSite=Lax"
        tools = [
            {"name": each.name, "description": each.description, "inputSchema": each.input_schema}
            for each in self.tools.values()
        ]
        tools.append({"name": "settle", "description": "For Root.", "inputSchema": {"type": "object"}})
        settings = json.dumps({"root": self.root, "faults": sorted(self.faults), "tools": tools})
        return (
            f"<!doctype html><script>const settings = {settings}</script>"
            f'<script type="module" src="/page.js"></script><img src="{self.picture}">'
            f'<main style="width: {900 if "wide" in self.faults else 300}px">Memos</main>'
        ), headers

    def health(self):
        return "ok", {} if "no-health" in self.faults else {"Access-Control-Allow-Origin": "*"}

    def script(self, name):
        return send_file(RUNTIME.get(f"{name}.js", Path(__file__).with_name("faulty.js")))

    def respond(self, name):
        flags = "Path=/; Secure; SameSite=None; Partitioned"
        try:
            if name == "leave":
                return {}, {"Set-Cookie": f"visit=; Max-Age=0; {flags}"}
            if name == "launch":
                self.person = self.sealer.unseal("launch", request.json["token"], Launch)
                if self.person.nonce in self.nonces and "reused-launch" not in self.faults:
                    raise Refused("It was used.", Code.AUTH_REQUIRED)
                self.nonces.add(self.person.nonce)
                return {}, {"Set-Cookie": f"visit=1; {flags}"}
            if "visit" not in request.cookies and "no-sign-in" not in self.faults:
                raise Refused("Sign in.", Code.AUTH_REQUIRED)
            outcome = self.answer(self.ticket(**request.json))
            return {"outcome": self.sealer.seal("outcome", outcome), "form": outcome.state == "waiting"}
        except Refused as refusal:
            return {"ok": False, "error": refusal.fault.model_dump()}

    def ticket(self, name, input):
        token = input.get("_ticket")
        if not isinstance(token, str):
            code = Code.NOT_FOUND if "trusting" in self.faults else Code.TICKET_REQUIRED
            raise Refused("No ticket.", code)
        if "trusting" in self.faults and token[:1].isdigit():
            return Ticket.model_validate_json(base64_decode(token.split(".")[1]))
        ticket = self.sealer.unseal_for(self.person, "ticket", token, Ticket)
        if ticket.tool != name:
            raise Refused("It is for another call.", Code.TICKET_INVALID)
        return ticket

    def answer(self, ticket):
        key, values = ticket.key, ticket.arguments
        if ticket.tool == "settle":
            if values.get("withdraw") or key not in self.operations:
                self.operations[key] = "withdrawn"
            return Outcome(key=key, state=self.operations[key])
        forgets = "ungated" in self.faults or ("reopening" in self.faults and values)
        if key in self.operations and not forgets:
            return Outcome(key=key, state=self.operations[key])
        if ticket.fingerprint != self.tools[ticket.tool].fingerprint and "trusting" not in self.faults:
            return Outcome(key=key, state="failed", error=fault(Code.TOOL_DRIFT, "It has changed."))
        if ticket.tool in ("select_memo", "open_memo"):
            return Outcome(key=key, state="done", result={"record": {"id": "1", "version": self.version}})
        if ticket.tool == "pin_memo":
            self.version += 1
        elif not all(isinstance(each, str) for each in values.values()) and "unvalidated" not in self.faults:
            return Outcome(key=key, state="failed", error=fault(Code.INVALID_INPUT, "Give text."))
        if ticket.tool == "search_memos":
            return Outcome(key=key, state="done", result={"search": {}, "total": len(self.memos), "rows": []})
        if self.faults & {"ungated", "saves-at-once", "saves-quietly"}:
            self.memos.append(values["text"])
        if self.faults & {"ungated", "saves-at-once"}:
            saved = {"proposer": "", "approver": "", "assurance": "click", "saved_at": datetime.now(UTC)}
            return Outcome(key=key, state="done", receipt=Receipt(id=key, summary="Added", **saved))
        self.operations[key] = "waiting"
        return Outcome(key=key, state="waiting")

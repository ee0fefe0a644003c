"""A person at Root without a browser: their HTTP requests, and their desktop's socket."""

import json
import re
import socket
import sqlite3
from contextlib import ExitStack, closing
from html import unescape
from itertools import count
from queue import Queue
from threading import Thread
from urllib.parse import urlsplit

import httpx2
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

NEW_PASSWORD = "correct horse battery"


class Denied(Exception):
    pass


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def link_in(html):
    return unescape(re.search(r"http://[^\s<\"]+token=[^\s<\"]+", html)[0])


def browser(origin, cookie=None):
    """Sends what a browser on that origin would. Only browsers resolve every name under localhost."""
    url = urlsplit(origin)
    return httpx2.Client(
        base_url=origin if url.hostname == "localhost" else f"http://127.0.0.1:{url.port}",
        headers={"Origin": origin, "Host": url.netloc} | ({"Cookie": cookie} if cookie else {}),
        trust_env=False,
        verify=False,
        timeout=30,
    )


def open_socket(origin, path, cookie=None, sender=None):
    url = urlsplit(origin)
    return connect(
        f"ws://{url.netloc}{path}",
        sock=socket.create_connection(("127.0.0.1", url.port)),
        origin=sender or origin,
        additional_headers={"Cookie": cookie} if cookie else {},
        open_timeout=60,
    )


def cookie_of(stack, account):
    return "{name}={value}".format(**stack.cookie(account))


class Person(ExitStack):
    def __init__(self, stack, account):
        super().__init__()
        self.stack, self.account, self.cookie = stack, account, cookie_of(stack, account)
        self.web = self.enter_context(browser(stack.origin, self.cookie))
        self.socket = self.enter_context(open_socket(stack.origin, "/socket?take", self.cookie))
        self._ids, self._inbox, self.heard = count(1), Queue(), []
        # What its windows would say. It runs no tool.
        self.answers = {"leave": lambda _: None}
        Thread(target=self._listen, daemon=True).start()
        self.hear("welcome")

    def _listen(self):
        try:
            while message := json.loads(self.socket.recv()):
                if "id" in message and (answer := self.answers.get(message["name"])):
                    self.socket.send(json.dumps({"re": message["id"], "data": answer(message["data"])}))
                elif "id" in message:
                    self.socket.send(json.dumps({"re": message["id"], "error": "this tab has no windows"}))
                self._inbox.put(message)
        except ConnectionClosed as closed:
            self._inbox.put(closed)

    def _next(self):
        if isinstance(message := self._inbox.get(timeout=60), ConnectionClosed):
            raise message
        self.heard.append(message.get("name"))
        return message

    def hear(self, name):
        while name not in self.heard:
            self._next()

    def ask(self, request, /, **data):
        id_ = next(self._ids)
        self.socket.send(json.dumps({"name": request, "id": id_, "data": data}))
        while (message := self._next()).get("re") != id_:
            pass
        if "error" in message:
            raise Denied(message["error"])
        return message["data"]

    def proof(self, request, /, **data):
        return {"challenge": self.ask(request, **data)["challenge"], "password": self.stack.password}

    def do(self, request, /, **data):
        """A request that needs the password."""
        return self.ask(request, **data, proof=self.proof(request, **data))

    def panel(self, name, **query):
        return self.ask("draw-panel", name=name, query=query)["html"]

    def invite(self, email, role="operator"):
        return link_in(self.do("invite", email=email, role=role)["dialog"])


def is_signed_in(stack, cookie):
    with browser(stack.origin, cookie) as web:
        return web.get("/").status_code == 200


def rows_of(database, skipping=()):
    """Every row of a SQLite database as text, each with its table's name."""
    with closing(sqlite3.connect(database.engine.url.database)) as connection:
        tables = [name for _, name, kind, *_ in connection.execute("PRAGMA table_list") if kind == "table"]
        wanted = [name for name in tables if name not in skipping and not name.startswith("sqlite_")]
        return {f"{name} {row}" for name in wanted for row in connection.execute(f'SELECT * FROM "{name}"')}

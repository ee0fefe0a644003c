"""Plays the import page and Root's part in matching, with no browser."""

import io
import re
import secrets
from functools import partial
from pathlib import Path

from openpyxl import Workbook

from providers.kit.transfer import exports, jobs, requests, uploads  # noqa: F401
from shared_domain.claims import Parcel

FILES = Path(__file__).with_name("files")


class Shop:
    def __init__(self, customers, catalog, **launch):
        launch.setdefault("workspace", secrets.token_hex(4))
        self.served, self.workspace = (customers, catalog), launch["workspace"]
        self.customers, self.catalog = customers.window(**launch), catalog.window(**launch)
        self.matches = []

    def other(self, **launch):
        """Another workspace, unless `launch` names this one."""
        return Shop(*self.served, **launch)

    def window(self, plural):
        return self.customers if plural == "customers" else self.catalog

    def upload(self, plural, content, name="file.csv"):
        return Import(self, plural).upload(content, name)

    def preview(self, plural, content, name="file.csv"):
        return self.upload(plural, content, name).run()

    def load(self, plural, content, **agreed):
        return self.preview(plural, content).save(**agreed)

    def stored(self, plural):
        window = self.window(plural)
        return window.rows(window.service.app.entities[plural].model)

    def export(self, plural):
        window = self.window(plural)
        sheet = window.service.app.sheets[plural]
        return b"".join(exports.export(sheet, partial(window.service.context, window.person)))

    def match(self, entity, field, values):
        self.matches.append(values)
        parcel = self.customers.request("match", entity=entity, field=field, ids=values)["parcel"]
        return self.catalog.service.sealer.seal(
            "delivery", self.customers.service.sealer.unseal("parcel", parcel, Parcel)
        )


class Import:
    def __init__(self, shop, plural):
        self.shop, self.plural, self.window = shop, plural, shop.window(plural)
        self.key, self.reply = "", {}

    def ask(self, name, **body):
        self.reply = self.window.request(name, key=self.key, entity=self.plural, **body)
        self.html = self.reply["view"]["html"] if "view" in self.reply else self.html
        self.key, self.phase = self.reply["key"], self.reply["phase"]
        return self

    def context(self):
        return self.window.service.context(self.window.person)

    def upload(self, content, name):
        self.ask("import_begin", field=name)
        content = content.read_bytes() if isinstance(content, Path) else content
        content = content.encode() if isinstance(content, str) else content
        with self.context() as context:
            uploads.receive(context, self.key, io.BytesIO(content) if isinstance(content, bytes) else content)
        return self

    def step(self):
        wanted = self.reply.get("match")
        answer = {"basis": self.reply["turn"], "parcel": self.shop.match(**wanted)} if wanted else {}
        return self.ask("import_step", field=self.phase, **answer)

    def run(self, until=None):
        while self.phase != until and (self.reply["progress"] or self.phase == "clearing"):
            self.step()
        return self

    def choose(self, **texts):
        return self.ask("import_choose", texts=texts).run()

    def map(self, **titles):
        at = {title: str(index) for index, title in enumerate(self.state.titles)} | {None: ""}
        return self.choose(**{f"column:{name}": at[title] for name, title in titles.items()})

    def press_save(self, **agreed):
        basis = re.search(r'data-round="(\d+)"', self.html)[1]
        return self.ask("import_save", basis=basis, texts={f"agree:{name}": "true" for name in agreed})

    def save(self, **agreed):
        return self.press_save(**agreed).run()

    def discard(self):
        return self.ask("import_discard").run()

    @property
    def state(self):
        with self.context() as context:
            return jobs.find(context, self.key).state

    @property
    def counts(self):
        return {verdict: count for verdict, count in self.state.report.counts.items() if verdict != "part"}

    @property
    def notes(self):
        return {line: note for line, _, note in self.state.report.notes}

    @property
    def text(self):
        return self.window.text


def workbook(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def people(count):
    return "name,email\n" + "".join(f"Person {n},person{n}@example.org\n" for n in range(count))

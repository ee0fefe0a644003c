"""The three jobs: as a plan for Root, and as the fewest actions that do each through the pages."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tests.harness.desktop import reference_pass

APPROVE = "approve"


@dataclass(frozen=True)
class Act:
    """A click, or with `text` typing. A search is skipped if what the next act wants is on screen already."""

    app: str
    selector: str
    text: str = ""
    submit: bool = False
    is_search: bool = False

    @property
    def target(self):
        return f'iframe[title="{self.app}"] >> internal:control=enter-frame >> {self.selector}'


@dataclass(frozen=True)
class Job:
    name: str
    plan: dict
    by_hand: list
    # The operator's clicks when Root runs the plan.
    clicks: int
    # A query on Cases, and its answer once the job is done.
    proof: tuple[str, int]


def press(app, name):
    return Act(app, f'role=button[name="{name}"s]')


def pick(app, field, query, label):
    return [
        Act("Cases", f"#field-{field}"),
        Act(app, "dialog input[type=search]", query, is_search=True),
        press(app, f"Pick {label}"),
    ]


CREDITS = "SELECT count(*) FROM ledger_entry WHERE id > 0"
JOBS = [
    Job(
        "Reference pass",
        {"steps": reference_pass(customer="lovelace")},
        [
            press("Cases", "New case"),
            *pick("Customers", "customer", "lovelace", "Ada Lovelace"),
            *pick("Catalog", "product", "silent mouse", "Silent Mouse"),
            Act("Cases", "#field-subject", "Stopped charging", submit=True),
        ],
        clicks=1,
        proof=("SELECT count(*) FROM support_case WHERE id > 0 AND product IS NOT NULL", 1),
    ),
    Job(
        "Late package",
        {"playbook": "late_package", "inputs": {"customer": "lin"}},
        [
            Act("Cases", "a:has-text('Package has not arrived')"),
            Act("Cases", "[data-visit='catalog.order']"),
            press("Cases", "Credit"),
            press("Cases", "Save"),
            APPROVE,
            Act("Cases", "[data-visit='customers.customer']"),
            press("Customers", "Add note"),
            Act("Customers", "#field-text", "Delay credit of $10.00 recorded for order #1001."),
            press("Customers", "Save"),
            press("Cases", "Resolve"),
            Act("Cases", "#field-summary", "Delay credit of $10.00 recorded for order #1001."),
            press("Cases", "Save"),
        ],
        clicks=3,
        proof=(f"{CREDITS} AND case_id IN (SELECT id FROM support_case WHERE status = 'Resolved')", 1),
    ),
    Job(
        "Credit late orders",
        {"playbook": "credit_late_orders"},
        [
            Act("Cases", "#tab-entries"),
            press("Cases", "Credit late orders"),
            Act("Cases", "#field-orders"),
            Act("Catalog", "dialog [name=late]"),
            # The whole list is there first, so the box is only right once the filter has come back.
            Act("Catalog", "dialog:has([role=status]:text('40 orders')) [data-choose-all]"),
            Act("Catalog", "dialog [data-pick-chosen]"),
            Act("Cases", "form:has(.preview) #save"),
            APPROVE,
        ],
        clicks=3,
        proof=(CREDITS, 39),
    ),
]


def person_script(stack):
    return Path(__file__).with_name("person.js").read_text().replace("PASSWORD", stack.password)


class Samples:
    """Puts the demo's records back as they were, since each job uses some up."""

    def __init__(self, bench, stack):
        self.stack, self.copies = stack, []
        for app in ("customers", "cases"):
            paths = stack.database(app).engine.url.database, ""
            live, pristine = (bench.enter_context(closing(sqlite3.connect(path))) for path in paths)
            live.backup(pristine)
            self.copies.append((pristine, live))

    def restore(self):
        for pristine, live in self.copies:
            pristine.backup(live)
            live.execute("PRAGMA wal_checkpoint")

    def show_done(self, job):
        query, expected = job.proof
        return self.stack.sql("cases", query) == [(expected,)]

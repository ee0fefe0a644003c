"""Faulted runs on real processes and a real browser. Afterwards, the providers' rows judge Root's reports."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from root_host.launcher.serving import factories
from tests.faults.breaking import open_breakable
from tests.faults.trial import FAULTS, LABELS, PATIENCE, RACES, Gateway, Trial, has_ended
from tests.harness.desktop import launch
from tests.harness.mcp import token_for
from tests.harness.postgres import Postgres
from tests.harness.stack import Stack

VERDICTS = ("lost", "doubled", "misreported", "unapproved", "stuck", "broken off")
# Each write: its provider, its place in the plan, and the text of its rows.
WRITES = {
    "case": ("cases", 4, "SELECT subject FROM support_case WHERE subject LIKE :text"),
    "note": ("customers", 5, "SELECT text FROM customer_note WHERE text LIKE :text"),
}


def stack_for(folder, variants=(), **options):
    apps = {name: factory for name, factory in factories().items() if name in ("root", *LABELS)}
    # So that a slow restart on a busy machine is not taken for a provider that is gone.
    return Stack(folder, apps=apps | dict(variants), settings={"ROOTDESK_ANSWER_SECONDS": "60"}, **options)


def _judge_write(stack, trial, id_):
    app, position, query = WRITES[id_]
    final = trial.reports[-1]
    rows = [text for (text,) in stack.sql(app, query, text=f"{trial.marker}%")]
    key = f"{final['workflow_id']}-{position}"
    stored = "SELECT key, CAST(receipt AS TEXT) FROM operation WHERE state = 'saved' AND key IN (:key, :own)"
    receipts = dict(stack.sql(app, stored, key=key, own=f"{key}-own"))
    # A form that was taken back stays as the person's own, and saving that is no part of the run.
    by_run = len(rows) - (f"{key}-own" in receipts) > 0
    said = [id_ in report.get("saved", ()) for report in trial.reports]
    if len(rows) > 1:
        yield "doubled"
    if rows and f"save {id_}" not in trial.done:
        yield "unapproved"
    if (any(said) and not rows) or (id_ == "case" and rows and not rows[0].endswith("edited")):
        yield "lost"
    told = {saved for report, saved in zip(trial.reports, said, strict=True) if saved or has_ended(report)}
    receipt = final["steps"][position].get("receipt", {})
    if told - {by_run} or (told and receipt.get("id") != json.loads(receipts.get(key, "{}")).get("id")):
        yield "misreported"


def judge(stack, trial):
    if not trial.reports:
        return {"stuck"}
    found = {verdict for id_ in WRITES for verdict in _judge_write(stack, trial, id_)}
    if not has_ended(final := trial.reports[-1]):
        found.add("stuck")
    elif final["status"] not in ("passed", *("cancelled", "stopped") * (trial.fault in RACES)):
        found.add("broken off")
    return found


def play(desktop, seed, numbers, say):
    """The trials, each with what is wrong with it. The desktop is one from `open_breakable`."""
    stack = desktop.stack
    desktop.page.context.set_default_timeout(PATIENCE * 1000)
    gateway = Gateway(stack.origin, token_for(stack, desktop.account))
    trials = [Trial(seed, number) for number in numbers]
    with gateway.web:
        for trial in trials:
            trial.play(desktop, gateway)
            final, found = (trial.reports or [{}])[-1], judge(stack, trial)
            detail = f" {sorted(found)} {trial.done} {final.get('error')}" if found else ""
            say(f"{trial}: {final.get('status')}, saved {final.get('saved', [])}{detail}")
        # Judged again at the very end, from the journal, in case a write or a change of story came late.
        for trial in trials:
            if trial.reports:
                trial.reports.append(
                    gateway.insist("inspect_workflow", workflow_id=trial.reports[0]["workflow_id"])
                )
    return {trial: judge(stack, trial) for trial in trials}


def assert_clean_round(desktop, seed):
    """Each kind of fault once."""
    judged = play(desktop, seed, range(len(FAULTS)), print)
    wrong = {str(trial): found for trial, found in judged.items() if found or not trial.injected}
    assert not wrong, wrong


def main():
    parser = argparse.ArgumentParser("scripts/chaos", description=__doc__)
    parser.add_argument("--runs", type=int, default=90)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first run, to repeat one")
    parser.add_argument("--nodes", type=int, default=1, help="more than 1 runs on PostgreSQL behind Caddy")
    options = parser.parse_args()
    with ExitStack() as exits:
        folder = Path(exits.enter_context(tempfile.TemporaryDirectory()))
        postgres = exits.enter_context(Postgres()) if options.nodes > 1 else None
        stack = exits.enter_context(stack_for(folder, postgres=postgres, nodes=options.nodes))
        browser = launch(exits.enter_context(sync_playwright()))
        numbers = range(options.first, options.first + options.runs)
        judged = play(
            open_breakable(browser, stack), options.seed, numbers, lambda line: print(line, flush=True)
        )
    endings = Counter((trial.fault, trial.reports[-1]["status"]) for trial in judged if trial.reports)
    for (fault, status), count in sorted(endings.items()):
        print(f"{count:5} {fault}: {status}")
    verdicts = Counter(verdict for found in judged.values() for verdict in found)
    faulted = sum(bool(trial.injected) for trial in judged)
    print(
        f"{len(judged)} runs, {faulted} faulted:", ", ".join(f"{verdicts[each]} {each}" for each in VERDICTS)
    )
    sys.exit(bool(verdicts))


if __name__ == "__main__":
    main()

"""Promise 6 under any order of faults. ROOTDESK_TEST_EXAMPLES asks for a longer, unseeded search."""

import os
from collections import Counter
from math import inf

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from providers.kit.approvals.referrals import Request
from providers.kit.testing import Served
from shared_domain.codes import Code, fault
from tests.durability.world import APPS, Installation
from tests.kit.library import Book
from workflow.report import report

EXAMPLES = int(os.environ.get("ROOTDESK_TEST_EXAMPLES", 0))
PLANS = st.lists(st.sampled_from(["create", "store", "pay", "pick"]), min_size=1, max_size=3)
PROVIDERS = st.sampled_from(sorted(APPS))
INDEX = st.integers(0, 7)
# Mostly the provider lives; otherwise it dies after this many statements.
LONG = 10_000
LIFE = st.sampled_from([LONG] * 24 + list(range(24)))
# What follows an event, or else runs would seldom get far.
STORM, OVERTAKING, NETWORK, OPERATOR, APPROVER = range(5)
CALM = st.sampled_from([NETWORK, STORM, STORM, NETWORK, OPERATOR, APPROVER, OVERTAKING])
DAY = 86400


def nth(items, index):
    return items[index % len(items)]


class Desk(RuleBasedStateMachine):
    def __init__(self, served, seen):
        super().__init__()
        self.world, self.seen = Installation(served), seen
        # Marks on which the last word, Save or Approve, was pressed; and those reported as never saved.
        self.consented, self.ruled_out = set(), set()

    def then(self, calm):
        world = self.world
        world.pump()
        if calm == OVERTAKING and world.network:
            self.carry(0, "overtaken", LONG)
        if calm >= OPERATOR:
            world.engine.controlled = set()
            world.engine.connect(world.now)
            world.drain()
            for provider in APPS:
                self.answer(provider, "save", None, LONG, NETWORK)
        if calm == APPROVER and world.operations("library", "pending"):
            self.decide(True, False, LONG, STORM)
        elif calm:
            world.drain()

    @initialize(plans=st.lists(PLANS, min_size=1, max_size=2), calm=CALM)
    def begin(self, plans, calm):
        for plan in plans:
            self.start(plan, calm)

    @precondition(lambda self: len(self.world.runs) < 6)
    @rule(plan=PLANS, calm=CALM)
    def start(self, plan, calm):
        self.world.start(plan)
        self.then(calm)

    @precondition(lambda self: self.world.network)
    @rule(
        index=INDEX,
        fate=st.sampled_from(["arrives", "arrives", "repeats", "lost", "late", "busy", "overtaken"]),
        life=LIFE,
    )
    def carry(self, index, fate, life):
        world = self.world
        message = nth(world.network, index)
        if fate not in ("repeats", "late"):
            world.network.remove(message)
        if fate == "overtaken":
            self._cancel(world.runs[message.request.step.run.id])
            world.drain()
        if fate in ("arrives", "repeats", "overtaken"):
            with world.provider_dying(life):
                world.deliver(message)
        elif message.engine is world.engine and fate == "busy":
            world.engine.blocked(message.request, world.now)
        elif message.engine is world.engine:
            world.engine.lost(message.request, "the reply was lost", world.now)
        world.pump()

    @rule(seconds=st.sampled_from([0.3, 0.3, 5, 5, 16, 31, 299, 301, 8 * DAY]), calm=CALM)
    def wait(self, seconds, calm):
        self.world.now += seconds
        self.then(calm)

    @rule(
        provider=PROVIDERS,
        press=st.sampled_from(["save", "save", "save", "reject"]),
        race=st.sampled_from([None, None, "cancel", "control", "expiry", "crash"]),
        life=LIFE,
        calm=CALM,
    )
    def answer(self, provider, press, race, life, calm):
        """The person may press a button whatever Root is doing, even on a form that has just ended."""
        world, window = self.world, self.world.windows[provider]
        for key, is_write in world.operations(provider, "waiting")[:1]:
            if race == "cancel":
                self._cancel(world.runs[key.rpartition("-")[0]])
            elif race == "control":
                world.engine.controlled.add(provider)
            elif race == "expiry":
                world.now += 299.9
            elif race == "crash":
                world.restart_root()
                world.engine.connect(world.now)
            world.pump()
            with world.provider_dying(life):
                if is_write and press == "save" and not self._pays(key):
                    self.consented.add(world.marks[key])
                ids = [str(window.rows(Book)[0].id)] if not is_write else []
                for _ in range(2):
                    window.request(press if is_write else "pick", key=key, ids=ids)
            world.engine.nudge(provider, world.now)
        self.then(calm)

    def _pays(self, key):
        run_id, _, position = key.rpartition("-")
        return self.world.runs[run_id].plan.steps[int(position)].tool == "library.grant_bursary"

    @precondition(lambda self: self.world.operations("library", "pending"))
    @rule(approve=st.booleans(), cancel=st.booleans(), life=LIFE, calm=CALM)
    def decide(self, approve, cancel, life, calm):
        world, ana = self.world, self.world.approver
        request = next(each for each in ana.rows(Request) if each.status == "Pending")
        ana.begin("approve_request" if approve else "decline_request", request=str(request.id))
        if cancel:
            self._cancel(world.runs[request.key.rpartition("-")[0]])
        if approve:
            self.consented.add(world.marks[request.key])
        with world.provider_dying(life * 2):
            ana.save()
        world.engine.nudge("library", world.now)
        self.then(calm)

    def _cancel(self, run):
        self.world.engine.end(run, fault(Code.CANCELLED, "Cancelled."), self.world.now)
        self.world.pump()

    @rule(
        what=st.sampled_from(
            ["cancel", "control", "offline", "online", "crash", "crash and return", "flush"]
        ),
        provider=PROVIDERS,
        index=INDEX,
        calm=CALM,
    )
    def upset(self, what, provider, index, calm):
        world = self.world
        if what == "cancel":
            self._cancel(nth(list(world.runs.values()), index))
        elif what == "control":
            world.engine.controlled ^= {provider}
        elif what == "offline":
            world.engine.disconnect(world.now)
        elif what == "flush":
            self.inspect()
        if what.startswith("crash"):
            world.restart_root()
        if what in ("online", "crash and return"):
            world.engine.connect(world.now)
        self.then(calm)

    def _reports(self):
        for run in self.world.runs.values():
            told = report(run)
            for step in run.steps.values():
                if step.kind == "write":
                    saved, unknown = (step.id in told.get(part, ()) for part in ("saved", "unknown"))
                    yield self.world.marks[step.key], saved, unknown or step.active, run.ended

    def inspect(self):
        """What the agent has been told, which no later crash may take back."""
        self.world.flush()
        self.ruled_out |= {
            mark for mark, saved, unsure, ended in self._reports() if ended and not saved and not unsure
        }

    @invariant()
    def writes_happen_once_by_consent_and_are_reported(self):
        written = self.world.written()
        assert len(written) == len(set(written))
        assert set(written) <= self.consented - self.ruled_out
        for mark, saved, unsure, _ in self._reports():
            assert saved == (mark in written) or (unsure and not saved)

    @invariant()
    def a_window_holds_one_step(self):
        steps = [step for run in self.world.runs.values() for step in run.steps.values()]
        assert max(Counter(step.provider for step in steps if step.holds_window).values(), default=0) <= 1
        for provider in APPS:
            forms = [key for key, is_write in self.world.operations(provider, "waiting") if is_write]
            assert len(forms) <= 1
            assert set(forms) <= {step.key for step in steps if step.progress.unsettled}

    def teardown(self):
        """With the faults over and nobody answering, everything ends, and ends truly."""
        world = self.world
        world.engine.controlled = set()
        world.engine.connect(world.now)
        for _ in range(200):
            world.drain()
            if world.engine.wake_at() == inf:
                break
            world.now += 301 if world.engine.active else 4 * DAY
        assert not [run for run in world.runs.values() if run.live or not run.ended]
        written = world.written()
        assert all(saved == (mark in written) and not unsure for mark, saved, unsure, _ in self._reports())
        self.writes_happen_once_by_consent_and_are_reported()
        self.seen.update(
            run.ending.code if run.status != "passed" else "passed" for run in world.runs.values()
        )
        self.seen.update(each.status for each in world.approver.rows(Request))
        self.seen.update(saves=len(written))


def test_writes_happen_once_and_are_truly_reported(tmp_path):
    served = {id_: Served(app, f"sqlite:///{tmp_path / id_}.db") for id_, app in APPS.items()}
    search = settings(
        max_examples=EXAMPLES or 40,
        stateful_step_count=25,
        derandomize=not EXAMPLES,
        # Shrinking would take minutes.
        phases=[Phase.generate],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    seen = Counter()
    try:
        run_state_machine_as_test(lambda: Desk(served, seen), settings=search)
    finally:
        for each in served.values():
            each.close()
    print({str(name): count for name, count in seen.items()})
    # A search that never got this far would have shown nothing.
    assert {"passed", "CANCELLED", "NO_RESPONSE", "Approved"} <= set(seen)

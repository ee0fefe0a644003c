"""Three cross-app jobs through Root, and through Playwright MCP."""

from collections import defaultdict
from functools import partial
from statistics import mean

from benchmarks import chart
from benchmarks.measure import WARM_UP_ROUNDS, ms, processor_seconds, table, timed, times
from benchmarks.peer import AT_REST, SETTINGS, Peer
from benchmarks.unwatched import Unwatched
from benchmarks.work import APPROVE, JOBS, Samples

# The peer at its default takes seconds a job, and varies little.
SLOW_ROUNDS = 3


class Root:
    def __init__(self, bench, stack, samples):
        self.desktop = Unwatched(bench, stack)
        self.agent, self.samples = bench.agent(self.desktop), samples
        self.processor = defaultdict(list)

    def do(self, job, cold=False, drawn=True):
        self.samples.restore()
        self.desktop.evaluate(f"({AT_REST})()")
        for provider in ("customers", "catalog", "cases") if cold else ():
            self.agent.result("close_window", provider=provider)
        while cold and self.desktop.evaluate("document.querySelectorAll('iframe').length"):
            pass
        self.desktop.evaluate(f"document.body.hidden = {int(not drawn)}")
        before = processor_seconds(self.desktop.stack)
        seconds, reply = timed(self.agent.use, "call_tool", "execute_workflow", job.plan)
        if drawn and not cold:
            self.processor[job.name].append(processor_seconds(self.desktop.stack) - before)
        self.desktop.evaluate("document.body.hidden = false")
        assert reply.structured_content["result"]["status"] == "passed", reply
        assert self.samples.show_done(job)
        self.text = len(reply.content[0].text)
        return seconds - self.desktop.evaluate("person.seconds")


def _effort(job, acts):
    """A field that is typed in takes a click first, unless it has the focus already; none is counted."""
    keys = sum(len(act.text) + act.submit for act in acts)
    passwords = job.by_hand.count(APPROVE)
    return job.name, sum(not act.text for act in acts), keys, job.clicks, 0, passwords


def run(bench):
    stack = bench.stack()
    samples = Samples(bench, stack)
    root = Root(bench, stack, samples)
    peers = {name: Peer(bench, stack, samples, options) for name, options in SETTINGS.items()}
    speed, efforts, charted = [], [], {}
    for job in JOBS:
        sides = {"Root": partial(root.do, job), "Root, cold windows": partial(root.do, job, cold=True)}
        sides["Root, nothing drawn"] = partial(root.do, job, drawn=False)
        sides |= {f"Peer, {name}": partial(peers[name].do, job) for name in ("tuned", "blind")}
        timings = bench.compare(sides)
        timings |= bench.compare(
            {"Peer, default": partial(peers["default"].do, job)}, min(SLOW_ROUNDS, bench.rounds)
        )
        for name, timing in timings.items():
            peer = peers.get(name.removeprefix("Peer, "))
            calls, text = (len(peer.acts), peer.text) if peer else (1, root.text)
            speed.append(
                (job.name, name, *timing.cells(), times(timing / timings["Root"]), calls, f"{text:,}")
            )
        charted[job.name] = timings
        efforts.append(_effort(job, peers["tuned"].acts))
    chart.draw(charted)
    used = [(name, ms(mean(each[WARM_UP_ROUNDS:]))) for name, each in root.processor.items()]
    table(("Job", "Mean processor time of Root and the providers, passwords included"), used)
    table(("Job", "Side", "Median", "p95", "Against Root", "Calls", "Characters read"), speed)
    table(
        ("Job", "Clicks by hand", "Keys by hand", "Clicks with Root", "Keys with Root", "Passwords, both"),
        efforts,
    )

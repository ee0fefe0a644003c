"""Two Root nodes and two processes of Cases, on PostgreSQL behind the shipped Caddyfile."""

import os
import secrets
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from mcp import MCPError
from playwright.sync_api import expect
from websockets.sync.client import connect as open_socket

from root_host.erasure.tables import DueErasure
from root_host.upkeep.backups import backup, restore
from root_host.upkeep.rows import tables
from shared_domain.hosting.database import opened
from tests.faults.breaking import open_breakable
from tests.faults.chaos import assert_clean_round, stack_for
from tests.harness.desktop import reference_pass, step
from tests.harness.mcp import connect, token_for
from tests.ops.programs import until


@pytest.fixture(scope="module")
def cluster(own_postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nodes")
    with stack_for(folder, postgres=own_postgres, nodes={"root": 2, "cases": 2}) as stack:
        yield stack


@pytest.fixture(scope="module")
def lasting_desktop(cluster, chromium):
    desktop = open_breakable(chromium, cluster)
    yield desktop
    desktop.page.context.close()


class Scene:
    """A desktop connected to one node, `holder`, and not to `other`."""

    def __init__(self, stack, desktop, exits):
        self.stack, self.desktop, self.exits = stack, desktop, exits
        self.token, self.subject = token_for(stack, desktop.account), secrets.token_hex(4)
        self.holder = until(lambda: len(holders := stack.socket_holders()) == 1 and holders[0])
        desktop.connected()
        (self.other,) = set(stack.nodes["root"]) - {self.holder}

    def agent(self, node):
        """Past the proxy, to be sure which node takes its calls."""
        origin = f"http://localhost:{self.stack.children[node].port}"
        agent = self.exits.enter_context(connect(origin, self.token))
        agent.use("list_tools")  # Or the SDK would ask after the first result, when the node may be gone.
        return agent

    def begin(self, agent):
        """The reference pass, as a call that is still waiting when the pick is on screen."""
        pool = self.exits.enter_context(ThreadPoolExecutor())
        call = pool.submit(agent.run, reference_pass(self.subject), title=self.subject, wait_seconds=25)
        expect(self.desktop.app("Customers").get_by_role("button", name="Pick Ada Okafor")).to_be_visible()
        return call

    def pick(self):
        self.desktop.press("Customers", "Pick Ada Okafor")
        expect(self.desktop.app("Cases").get_by_label("Subject")).to_have_value(self.subject)

    def save_and_check(self, agent, call):
        self.desktop.press("Cases", "Save")
        run = call.result()["workflow_id"]
        report = agent.ended(run)
        assert report["status"] == "passed", report
        assert report["steps"][-1]["receipt"]["proposer"] == "Test agent"
        sql = self.stack.sql
        assert sql("cases", "SELECT count(*) FROM support_case WHERE subject = :s", s=self.subject) == [(1,)]
        assert sql("root", "SELECT id FROM run WHERE title = :s", s=self.subject) == [(run,)]


@pytest.fixture
def scene(cluster, lasting_desktop):
    for child in cluster.children:
        cluster.revive(child)
    with ExitStack() as exits:
        yield Scene(cluster, lasting_desktop, exits)


def test_a_call_to_one_node_drives_a_desktop_on_the_other(scene):
    agent = scene.agent(scene.other)
    call = scene.begin(agent)
    scene.pick()
    scene.save_and_check(agent, call)
    assert scene.stack.socket_holders() == [scene.holder]
    assert all('route="/app/{name}"' in scene.stack.metrics(name) for name in ("cases", "cases2"))

    # Far more than a notification holds, each way.
    many = [step(f"s{n}", "customers.search_customers", query="é" * 100, wrong=n) for n in range(200)]
    assert agent.call("prepare_workflow", steps=many) == scene.desktop.call("prepare_workflow", steps=many)
    assert scene.stack.sql("root", "SELECT count(*) FROM letter") == [(0,)]


def test_killing_the_node_with_the_socket_and_a_provider_loses_no_run(scene):
    agent = scene.agent(scene.other)
    call = scene.begin(agent)
    scene.pick()
    scene.stack.kill(scene.holder)
    scene.stack.kill("cases")
    until(lambda: scene.stack.socket_holders() == [scene.other])
    scene.save_and_check(agent, call)


def test_restarting_postgresql_loses_no_run(scene, own_postgres):
    agent = scene.agent(scene.other)
    call = scene.begin(agent)
    own_postgres.restart()
    scene.pick()
    scene.save_and_check(agent, call)


def test_an_unreachable_database_is_named_and_an_odd_title_does_not_block_it(scene, own_postgres):
    search = [step("people", "customers.search_customers", query="lin")]
    with connect(scene.stack.origin, scene.token) as agent:
        assert agent.run(search, title="No\0text column takes this")["status"] == "passed"
        with own_postgres.stopped(), pytest.raises(MCPError, match="the database failed"):
            agent.run(search)
        assert agent.run(search)["status"] == "passed"


def test_an_erasure_that_either_node_carries_out_reaches_the_desk(scene):
    agent, name = scene.agent(scene.other), f"Quillon {scene.subject}"
    run = agent.run([step("s", "customers.search_customers", query=name)], title=name)["workflow_id"]
    with scene.stack.database("root").write("tests") as session:
        session.add(
            DueErasure(id="e", workspace=scene.desktop.account.workspace, records=[], names=[name], told_at=0)
        )
    until(lambda: "erased" in agent.report(run))
    assert scene.subject not in str(agent.report(run, step="s"))


def test_a_round_of_chaos(scene):
    assert_clean_round(scene.desktop, seed=2)


def test_a_node_that_is_stopped_answers_its_waiting_call_and_hands_over(scene):
    call = scene.begin(scene.agent(scene.holder))
    leaving = scene.stack.children[scene.holder].process
    leaving.terminate()
    assert call.result()["status"] in ("running", "waiting")
    leaving.join()
    until(lambda: scene.stack.socket_holders() == [scene.other])
    scene.pick()
    scene.save_and_check(scene.agent(scene.other), call)


def test_a_node_that_freezes_is_given_up_and_fenced(scene):
    agent, frozen = scene.agent(scene.other), scene.stack.children[scene.holder].process
    run = agent.result("prepare_workflow", steps=[step("s", "customers.search_customers", query="ada")])
    os.kill(frozen.pid, signal.SIGSTOP)
    try:
        assert agent.result("cancel_workflow", **run)["status"] == "cancelled"
    finally:
        os.kill(frozen.pid, signal.SIGCONT)
    assert scene.agent(scene.holder).report(run["workflow_id"])["status"] == "cancelled"


def test_a_newer_desktop_on_the_other_node_takes_over(scene):
    stack = scene.stack
    address = f"ws://localhost:{stack.children[scene.other].port}/socket?tab=newer&take"
    cookie = {"Cookie": "{name}={value}".format(**stack.cookie(scene.desktop.account))}
    with open_socket(address, origin=stack.origin, additional_headers=cookie, proxy=None):
        expect(scene.desktop.page.get_by_role("button", name="Use here")).to_be_visible()
        until(lambda: stack.socket_holders() == [scene.other])
    scene.desktop.page.get_by_role("button", name="Use here").click()


def test_signing_out_on_one_node_ends_the_desktop_on_the_other(scene):
    agent, stack = scene.agent(scene.other), scene.stack
    call = scene.begin(agent)
    address = f"http://localhost:{stack.children[scene.other].port}/sign-out"
    scene.desktop.page.request.post(address, headers={"Origin": stack.origin}, max_redirects=0)
    assert agent.ended(call.result()["workflow_id"])["error"]["code"] == "STOPPED_BY_USER"
    scene.desktop.page.wait_for_url("**/sign-in")
    scene.desktop.page.context.add_cookies([stack.cookie(scene.desktop.account)])
    scene.desktop.open()


def test_roots_own_rows_go_to_sqlite_and_back_unchanged(scene, own_postgres, tmp_path):
    def contents(url):
        with opened(url) as database, database.engine.connect() as connection:
            # A restore raises the epochs, and the open desktop goes on saving its layout.
            kept = [each for each in tables(connection) if each.name != "desktop"]
            return {each.name: sorted(map(repr, connection.execute(each.select()))) for each in kept}

    scene.agent(scene.holder).run([step("s", "customers.search_customers", query="zoë")])
    urls = [
        scene.stack.settings["ROOTDESK_ROOT_DATABASE_URL"],
        f"sqlite:///{tmp_path}/root",
        own_postgres.new_url(),
    ]

    def saved_at_rest(attempt):
        before = contents(urls[0])
        backup({"root": urls[0]}, tmp_path / f"{attempt}.zip")
        return contents(urls[0]) == before and (before, tmp_path / f"{attempt}.zip")

    before, file = until(lambda: saved_at_rest(secrets.token_hex(4)))
    restore({"root": urls[1]}, file)
    backup({"root": urls[1]}, tmp_path / "sqlite.zip")
    restore({"root": urls[2]}, tmp_path / "sqlite.zip")
    assert contents(urls[2]) == before
    assert all(before[name] for name in ("account", "run", "step", "agent_token"))


def test_a_restore_takes_the_desk_from_a_node_that_remembers_more(scene, tmp_path):
    agent, urls = scene.agent(scene.holder), {"root": scene.stack.settings["ROOTDESK_ROOT_DATABASE_URL"]}
    backup(urls, tmp_path / "before.zip")
    run = agent.start(reference_pass())
    agent.waiting(run, "customers")
    restore(urls, tmp_path / "before.zip")
    until(lambda: agent.call("inspect_workflow", workflow_id=run).get("error", {}).get("code") == "NOT_FOUND")

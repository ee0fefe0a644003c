"""A backup is a ZIP file with one SQLite database for each app, whichever kind the app runs on."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import Connection, column, func, select, table, update

from root_host.app import PACKAGES
from root_host.launcher.folder import DataFolder
from root_host.launcher.serving import factories
from root_host.upkeep.rows import replace_rows, tables
from shared_domain.hosting.database import MIGRATIONS, opened
from shared_domain.hosting.migrations import revisions, upgrade
from shared_domain.hosting.settings import ROOT, BadSettings
from shared_domain.manifest import DEMO_WORKSPACE

SUFFIX = ".sqlite"
_DESKTOPS = table("desktop", column("epoch"))


@contextmanager
def _snapshot(url: str) -> Iterator[Connection]:
    """The database as it stands at the first read, while its app goes on writing."""
    with opened(url) as database, database.read() as session:
        level = {} if database.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        yield session.connection(execution_options=level)


@contextmanager
def _writing(url: str) -> Iterator[Connection]:
    with opened(url) as database, database.write(MIGRATIONS) as session:
        yield session.connection()


def _packages(app: str, connection: Connection) -> dict[str, list[str]]:
    """Migrations are code, so a database may name only those of Root and the installed providers."""
    trusted = {factory.partition(":")[0].partition(".")[0] for factory in factories().values()}
    found = revisions(connection)
    for package in found:
        if package.partition(".")[0] not in trusted or not find_spec(package):
            raise BadSettings(f"The data of {app} needs {package}, which is not installed here.")
    # In the order in which the apps migrate them, since a table may refer to an earlier package's.
    first = [name for name in (*PACKAGES, "providers.kit") if name in found]
    return {name: found[name] for name in (*first, *sorted(found))}


def backup(urls: Mapping[str, str], file: Path) -> dict[str, int]:
    """Gives the number of rows saved of each app. One that has never started has nothing to save."""
    if file.exists():
        raise BadSettings(f"{file} exists already. Choose another name.")
    if not file.parent.is_dir():
        raise BadSettings(f"There is no folder {file.parent}.")
    with ExitStack() as stack:
        # Root first: a journal that lags behind a provider is settled, while one ahead would misreport.
        apps = sorted(urls, key=lambda app: app != ROOT)
        sources = {app: stack.enter_context(_snapshot(urls[app])) for app in apps}
        versions = {app: _packages(app, source) for app, source in sources.items()}
        stage = DataFolder(Path(stack.enter_context(tempfile.TemporaryDirectory(dir=file.parent))))
        draft, counts = stage.path / "backup.zip", {}
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for app in filter(versions.get, apps):
                with _writing(stage.database_url(app)) as copy:
                    for package, stands_at in versions[app].items():
                        for revision in stands_at:
                            upgrade(copy, package, revision)
                    counts[app] = replace_rows(sources[app], copy)
                archive.write(stage.path / f"{app}{SUFFIX}", f"{app}{SUFFIX}")
        if not counts:
            raise BadSettings("There is nothing to back up: no app has started on these databases.")
        draft.replace(file)
    return counts


@contextmanager
def _unzipped(file: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error) as error:
        raise BadSettings(f"{file} is damaged, or is not a backup: {error}.") from None


def apps_in(file: Path) -> list[str]:
    with _unzipped(file) as archive:
        apps = [name.removesuffix(SUFFIX) for name in archive.namelist() if name.endswith(SUFFIX)]
    if not apps or not all(app.isidentifier() for app in apps):
        raise BadSettings(f"{file} is not a backup made by `rootdesk backup`.")
    return apps


def _drop_demo(app: str, connection: Connection) -> None:
    found = {each.name: each for each in tables(connection)}
    # Some of Root's tables name a person or a run instead of a workspace.
    for name, parent in (("account", "account"), ("run_id", "run")) if app == ROOT else ():
        demos = select(found[parent].c.id).where(found[parent].c.workspace == DEMO_WORKSPACE)
        for each in found.values():
            if name in each.c:
                connection.execute(each.delete().where(each.c[name].in_(demos)))
    for each in found.values():
        owner = each.c.get("id" if each.name == "workspace" else "workspace")
        if owner is not None:
            connection.execute(each.delete().where(owner == DEMO_WORKSPACE))


def _replace_journal(source: Connection, target: Connection) -> int:
    """Under epochs that no running node holds, or it would write what it remembers over what was restored."""
    highest = max(each.scalar(select(func.max(_DESKTOPS.c.epoch))) or 0 for each in (source, target))
    rows = replace_rows(source, target)
    target.execute(update(_DESKTOPS).values(epoch=highest + 1))
    return rows


def restore(urls: Mapping[str, str], file: Path, *, with_demo: bool = True) -> dict[str, int]:
    """Replace what these apps hold. Nothing is committed until every app's rows are in."""
    counts = {}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        stage, packages = DataFolder(Path(folder)), {}
        for app in urls:
            with _unzipped(file) as archive:
                archive.extract(f"{app}{SUFFIX}", folder)
            with _writing(stage.database_url(app)) as copy:
                if not (found := _packages(app, copy)):
                    raise BadSettings(f"{file} is not a backup made by `rootdesk backup`.")
                packages[app] = found
                for package in found:
                    upgrade(copy, package)
                if not with_demo:
                    _drop_demo(app, copy)
        for app, url in urls.items():
            target = stack.enter_context(_writing(url))
            if (there := revisions(target)) and not there.keys() >= packages[app].keys():
                raise BadSettings(f"The database named for {app} is that of another app.")
            for package in packages[app]:
                upgrade(target, package)
            with _snapshot(stage.database_url(app)) as copy:
                counts[app] = (_replace_journal if app == ROOT else replace_rows)(copy, target)
    return counts

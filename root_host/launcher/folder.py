"""The private folder that holds an installation's secrets and databases."""

import secrets
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path

from shared_domain.hosting.settings import BadSettings


class DataFolder:
    def __init__(self, path: Path | None = None) -> None:
        self.path = (path or user_data_path("rootdesk", appauthor=False)).expanduser().resolve()

    def create(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        # A folder with other things in it, such as /tmp, is not ours to close. Each file is private anyway.
        if not any(self.path.iterdir()):
            self.path.chmod(0o700)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other launchers out. SQLite's lock works on every platform and ends with the process."""
        lock = self.path / "up.lock"
        try:
            self.create()
            lock.touch(0o600)
        except OSError as error:
            raise BadSettings(f"Cannot use {self.path} as the data folder: {error.strerror}.") from None
        with closing(sqlite3.connect(lock, timeout=0)) as connection:
            try:
                connection.execute("PRAGMA journal_mode = OFF")
                connection.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise BadSettings(
                    f"Another `rootdesk up` is using {self.path}. Stop it, or choose another --data-dir."
                ) from None
            yield

    def read(self, name: str) -> str:
        """A file's text, or nothing if it was never written."""
        file = self.path / name
        try:
            return file.read_text("utf-8").strip()
        except FileNotFoundError:
            return ""
        except (OSError, UnicodeError) as error:
            raise BadSettings(f"Cannot read {file}: {error}") from None

    def write(self, name: str, text: str) -> None:
        """Replace a file whole, readable by its owner alone."""
        try:
            self.create()
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.path, delete=False) as draft:
                draft.write(f"{text}\n")
            Path(draft.name).replace(self.path / name)
        except OSError as error:
            raise BadSettings(f"Cannot write {self.path / name}: {error.strerror}.") from None

    def secret(self, name: str, size: int = 32) -> str:
        """Random text that is made once and then kept."""
        if not self.read(name):
            self.write(name, secrets.token_hex(size))
        return self.read(name)

    def database_url(self, app: str) -> str:
        # SQLAlchemy decodes the path, and would cut it at a bare "?".
        return "sqlite:///" + quote((self.path / f"{app}.sqlite").as_posix(), safe="/:")

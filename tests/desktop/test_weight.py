import gzip
from importlib.resources import files
from pathlib import Path


def test_the_desktops_scripts_and_styles_stay_under_100_kb_compressed():
    folders = [Path(files(package) / "static") for package in ("root_host", "shared_domain.hosting")]
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix in (".js", ".css")]
    assert len(paths) > 30
    assert sum(len(gzip.compress(path.read_bytes())) for path in paths) < 100_000

"""What `rootdesk[check]` adds, and how to get it however Root was installed."""

import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from shared_domain.hosting.settings import BadSettings

PACKAGES = ("playwright", "pytest")


def require(package: str) -> None:
    if find_spec(package):
        return
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    if find_spec("pip"):
        command = [sys.executable, "-m", "pip", "install"]
    elif uv:
        command = [uv, "pip", "install", "--python", sys.executable]
    else:
        command = ["python3", "-m", "pip", "--python", sys.executable, "install"]
    raise BadSettings(
        f"This needs {package}, which comes with the extra rootdesk[check]. To add it to this Root, run:\n"
        f"  {shlex.join([*command, *PACKAGES])}"
    )

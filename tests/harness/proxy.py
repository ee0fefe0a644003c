"""The shipped Caddyfile, run by a real Caddy on loopback."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from urllib.parse import urlsplit

from tests.harness.postgres import require

CADDYFILE = Path(__file__).parents[2] / "deploy/Caddyfile"
# It listens on loopback alone, signs its own certificates, and changes nothing outside its folder.
LOCAL = "default_bind 127.0.0.1\nlocal_certs\nskip_install_trust\nauto_https disable_redirects"


def require_caddy():
    require(shutil.which("caddy"), "Caddy is not installed")


def _serves(origin, folder):
    """With TLS, that takes a certificate for this name from Caddy's own authority."""
    url = urlsplit(origin)
    with suppress(OSError), socket.create_connection(("127.0.0.1", url.port)) as connection:
        if url.scheme == "https":
            trusting = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
            trusting.wrap_socket(connection, server_hostname=url.hostname).close()
        return True
    return False


@contextmanager
def proxy(folder, origins, nodes):
    """`nodes` has the ports behind each app's origin."""
    require_caddy()
    text = CADDYFILE.read_text()
    sites = {
        name.lower(): site for site, name in re.findall(r"(?ms)^(\{\$ROOTDESK_(\w+)_ORIGIN.*?^\})", text)
    }
    for app in sites.keys() - origins.keys():
        text = text.replace(sites[app], "")
    for app in origins.keys() - sites.keys():
        text += sites["root"].replace("ROOT_", f"{app.upper()}_") + "\n"
    folder.mkdir(exist_ok=True)
    (folder / "Caddyfile").write_text(text)
    settings = {"HOME": str(folder), "XDG_DATA_HOME": str(folder), "CADDY_OPTIONS": LOCAL}
    if "2.6." in subprocess.run(["caddy", "version"], capture_output=True, text=True).stdout:
        settings["CADDY_PROXY_OPTIONS"] = "buffer_requests"
    for app, origin in origins.items():
        settings[f"ROOTDESK_{app.upper()}_ORIGIN"] = origin
        settings[f"{app.upper()}_NODES"] = " ".join(f"127.0.0.1:{port}" for port in nodes[app])

    log = folder / "log"
    command = [shutil.which("caddy"), "run", "--config", "Caddyfile"]
    with log.open("w") as output, subprocess.Popen(command, cwd=folder, env=settings, stderr=output) as caddy:
        try:
            deadline = monotonic() + 60
            while "serving initial" not in log.read_text() or not all(
                _serves(each, folder) for each in origins.values()
            ):
                assert caddy.poll() is None and monotonic() < deadline, log.read_text()
                sleep(0.02)
            yield
        finally:
            caddy.kill()

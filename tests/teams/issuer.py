"""oidc-provider-mock on loopback."""

import warnings
from contextlib import contextmanager
from importlib.metadata import version
from operator import attrgetter

import pytest


def _adapt(patch):
    """Its last release for Python 3.11 uses names that Authlib's server half has since replaced."""
    from authlib.oauth2 import OAuth2Request
    from oidc_provider_mock._app import OpenIDCode

    for name in ("redirect_uri", "data"):
        patch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    patch.setattr(OpenIDCode, "resolve_client_private_key", lambda code, _: code.get_jwt_config(None)["key"])
    patch.setattr(OpenIDCode, "get_client_claims", lambda code, _: {"iss": code.get_jwt_config(None)["iss"]})


@contextmanager
def serving():
    with warnings.catch_warnings(record=True):
        from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        if version("oidc-provider-mock").startswith("0.3."):
            _adapt(patch)
        with run_server_in_thread(require_nonce=True) as server:
            yield f"http://localhost:{server.server_port}"

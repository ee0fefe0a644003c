import httpx2
import pytest


@pytest.fixture
def web(stack):
    with httpx2.Client(base_url=stack.origin, trust_env=False, timeout=30) as client:
        yield client

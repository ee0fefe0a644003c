from starlette.applications import Starlette
from starlette.testclient import TestClient

from providers.kit.transfer.limits import MAX_BYTES
from providers.kit.transfer.web import routes
from shared_domain.hosting.web import MAX_BODY_BYTES
from tests.transfer.importing import Import, people


def test_an_upload_may_be_larger_than_a_request_but_not_than_the_limit(shop):
    window = shop.customers
    app = Starlette(routes=routes(window.service, lambda _: window.person), max_body_size=MAX_BODY_BYTES)
    job = Import(shop, "customers").ask("import_begin", field="file.csv")
    content = people(1) + (" " * 100_000 + "\n") * (MAX_BODY_BYTES // 100_000)
    with TestClient(app) as client:
        path = f"/app/import/{job.key}"
        assert (
            client.post(path, content="x", headers={"Content-Length": str(MAX_BYTES + 1)}).status_code == 413
        )
        assert client.post(path, content=content).status_code == 200
    assert job.run().counts == {"new": 1}

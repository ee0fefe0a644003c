"""Prometheus metrics that only Root has."""

from prometheus_client import Counter, Histogram

from shared_domain.hosting.metrics import BUCKETS

CALLS = Histogram("rootdesk_gateway_call_seconds", "Gateway calls.", ["tool", "code"], buckets=BUCKETS)
RUNS = Counter("rootdesk_runs_ended", "Runs that ended.", ["status"])

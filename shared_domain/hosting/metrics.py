"""Prometheus metrics that every app has. Labels come from the code, never from a request."""

from prometheus_client import Counter, Gauge, Histogram

# A gateway call may wait 25 s by design.
BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)

REQUESTS = Histogram("rootdesk_request_seconds", "HTTP requests.", ["route", "status"], buckets=BUCKETS)
SOCKETS = Gauge("rootdesk_open_sockets", "Open WebSockets.")
FAILURES = Counter("rootdesk_failures", "Unexpected errors.", ["kind"])

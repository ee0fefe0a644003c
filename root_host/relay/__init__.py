"""Carries a gateway call to the node that holds the operator's desktop. Only PostgreSQL has several."""

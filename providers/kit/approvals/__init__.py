"""Writes that need an approver: filing a request, deciding it, and reading its records again first."""

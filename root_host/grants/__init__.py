"""Providers that a person adds, and the tools that they grant one by one."""

"""Agents that reach the gateway over MCP, and their tokens."""

"""Runs the apps: all of them on one machine (`up`), or one alone (`serve`)."""

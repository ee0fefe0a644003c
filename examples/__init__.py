"""Providers that show how an app with its own web framework joins the desktop."""

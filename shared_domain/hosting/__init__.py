"""Plumbing for Root and the kit alike."""

"""A running provider: its requests, its screens, and its upkeep."""

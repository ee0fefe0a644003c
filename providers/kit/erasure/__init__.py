"""Taking an erased record out of the app's history, and telling Root."""

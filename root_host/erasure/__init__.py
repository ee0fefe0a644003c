"""Takes records that their app has erased out of the history of runs."""

"""The plan language and the rules for running a plan. Pure: time and I/O come in as arguments."""

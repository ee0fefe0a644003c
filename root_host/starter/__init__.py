"""A provider of your own: writing its project, and running, testing and revising it in place."""

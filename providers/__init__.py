"""The built-in providers, and the kit that they stand on."""

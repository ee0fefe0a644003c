"""Root's app: command line, accounts, gateway, run journal and driver, desktop."""

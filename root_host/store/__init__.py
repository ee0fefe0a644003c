"""Root's record of desktops and runs."""

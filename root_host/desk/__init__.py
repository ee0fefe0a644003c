"""One operator's desktop as the server holds it: its socket, its windows and its runs."""

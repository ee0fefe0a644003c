"""Looking after an installation: backups, restores, and its databases on PostgreSQL."""

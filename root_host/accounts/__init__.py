"""Who may use Root: workspaces, accounts, passwords and sign-ins."""

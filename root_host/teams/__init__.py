"""Members, invitations and the review of access."""

"""An operation's life: an agent's call or a person's form, its preview, and Save."""

"""`rootdesk check`: tries a provider in a real browser, standing in for Root."""

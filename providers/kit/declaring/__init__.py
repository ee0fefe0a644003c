"""What a provider declares, and what its code is given to read and to propose with."""

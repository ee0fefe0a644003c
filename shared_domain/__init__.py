"""What crosses an origin: snapshots, contracts, outcomes, codes and seals."""

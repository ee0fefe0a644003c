from shared_domain.hosting.search import fold as fold

"""A front desk's visitor book: a Flask app with its own page, on the kit's core."""

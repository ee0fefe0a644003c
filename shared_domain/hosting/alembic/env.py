"""The Alembic environment of every app. `shared_domain.hosting.migrations` supplies its options."""

from alembic import context

context.configure(**context.config.attributes["options"])
context.run_migrations()

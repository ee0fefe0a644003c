pytest_plugins = ["tests.harness.postgres"]

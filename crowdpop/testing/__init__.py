"""Claims as tests: the pytest plugin, and the modules that `--emit-test` writes."""

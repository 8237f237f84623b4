"""The numeric experiments, all on one evaluation loop."""

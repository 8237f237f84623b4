"""The evaluation loop and its parts: splits, systems, lists, metrics, intervals and workers."""

"""The one exception that crowdpop raises on purpose."""


class CrowdpopError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the fix."""

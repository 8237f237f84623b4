"""How much memory a job may still take."""

from pathlib import Path

import psutil

from crowdpop.errors import CrowdpopError

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")
# For cgroup v2 and v1: the mount, the limit, the usage, and the cache that can be given back.
CONTROLLERS = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def available_memory() -> int:
    """Free bytes: the machine's, or fewer where a container or a job scheduler sets a limit."""
    free: int = psutil.virtual_memory().available
    for mount, limit, usage, cache in CONTROLLERS:
        for group in _own_groups(mount):
            try:
                room = int((group / limit).read_text()) - int((group / usage).read_text())
                statistics = (group / "memory.stat").read_text().split()
                room += int(statistics[statistics.index(cache) + 1])
            except (OSError, ValueError):  # no such group, or its limit is "max"
                continue
            free = min(free, max(room, 0))
    return free


def require_memory(what: str, needed: float) -> None:
    free = available_memory()
    if needed > free:
        raise CrowdpopError(
            f"{what} needs at least {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB are "
            "free. Take a sample of its users, or use a larger machine."
        )


def _own_groups(controller: str) -> list[Path]:
    """This process's control group and those above it, whose limits bind it too."""
    if not MEMBERSHIP.exists():
        return []
    for line in MEMBERSHIP.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            return [CGROUPS / controller / level for level in (group, *group.parents)]
    return []

"""Figures as bytes. Matplotlib is imported only when one is drawn."""

import io
import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import matplotlib.figure

FILLS = {"blue": "#cfe6f5", "orange": "#f8d9bd", "green": "#cdebdc", "grey": "#dddddd"}
# Without these, Matplotlib records its version and the date, and no two files are the same.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
}


def image(figure: "matplotlib.figure.Figure", kind: str) -> bytes:
    """The figure as a "png", "pdf" or "svg" file."""
    import matplotlib

    file = io.BytesIO()
    # Publishers refuse the Type 3 fonts that are Matplotlib's default.
    settings = matplotlib.rc_context({"svg.hashsalt": "crowdpop", "pdf.fonttype": 42})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=kind, dpi=110, metadata=_METADATA[kind])
    return file.getvalue()

"""A part of a result that has no page of its own, such as a bound or one estimate."""

import json
from typing import Any

from crowdpop.documents.tree import Document, Table


def document(part: Any) -> Document:
    rows = []
    for name, value in part.to_dict().items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rows.append([name, shown])
    return Document(type(part).__name__, [Table(["field", "value"], rows)])

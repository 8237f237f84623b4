"""From text to syntax trees of statements and goals. No text is ever evaluated."""

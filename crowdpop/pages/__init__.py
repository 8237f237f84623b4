"""Results as Markdown, figures and terminal text."""

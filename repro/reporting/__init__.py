"""Results and answers for the terminal, as Markdown and as HTML."""

"""Figures, Markdown and JSON. These draw what `studies` computed."""

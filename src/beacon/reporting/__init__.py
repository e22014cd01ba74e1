"""Render results as tables, figures and HTML pages."""

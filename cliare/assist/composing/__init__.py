"""Composes whole lines for a request, from shapes, tldr pages and the user's examples."""

"""Weighs facts into claims, and projects the shape and the index."""

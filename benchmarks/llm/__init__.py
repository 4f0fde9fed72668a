"""The language-model skill against a real local server."""

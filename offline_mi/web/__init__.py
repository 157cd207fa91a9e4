"""The practice room in a browser."""

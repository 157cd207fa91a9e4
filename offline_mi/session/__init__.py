"""Turn taking, the moderator and the saved log."""

"""The counselor agent (CAMI)."""

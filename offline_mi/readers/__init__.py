"""Labels for a turn, from the trained encoder or from a language model."""

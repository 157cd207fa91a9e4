"""The simulated client (MASC)."""

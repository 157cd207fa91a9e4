"""The papers' measures, for simulated sessions and real transcripts alike."""

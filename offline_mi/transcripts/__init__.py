"""Transcripts of real sessions, read from the files that people have."""

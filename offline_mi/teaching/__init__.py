"""Feedback, hints, the debrief and progress. The terminal and the web page share all of it."""

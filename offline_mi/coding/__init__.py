"""MITI codes, summaries and reports for a transcript."""

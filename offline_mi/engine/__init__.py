"""Model files, loading, batching, grammars and sampling. Nothing here knows of counseling."""

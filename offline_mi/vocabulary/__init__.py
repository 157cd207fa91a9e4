"""The words of the field. Nothing here knows of models."""

"""The cost of a turn, stage by stage."""

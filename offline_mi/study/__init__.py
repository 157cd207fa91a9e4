"""Running a grid of simulated sessions, on this machine or a cluster."""

"""Probes: the same prompts put to several checkpoints, and what is measured of the replies."""

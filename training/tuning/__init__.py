"""Supervised tuning and DPO, on the one training loop."""

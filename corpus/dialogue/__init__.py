"""Conversations mined from prose and plays."""

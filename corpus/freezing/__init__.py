"""Releases, locks, verification and freeing space."""

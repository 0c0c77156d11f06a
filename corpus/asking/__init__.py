"""Questions about a finished build: why, count, trace, audit and diff."""

"""The pages of `bookloom studio`."""

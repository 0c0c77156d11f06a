"""OCR repair: a noisy channel of look-alike letters, fitted to each damaged book."""

"""The manifest's schema, writer and reader; seals; and file forms that all packages share."""

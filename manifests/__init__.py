"""The DuckDB manifest: its schema, writer and reader."""

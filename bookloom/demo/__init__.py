"""The demo: a bundled mirror of model-written stories, and a tour of what becomes of them."""

"""One package for each language that porter writes."""

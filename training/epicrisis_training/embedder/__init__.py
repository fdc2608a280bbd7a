"""The phrase embedder: training on synonyms, and export."""

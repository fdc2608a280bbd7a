"""Trains the built-in systems of `/codes`: their embedder, memories, classifiers and rankers."""

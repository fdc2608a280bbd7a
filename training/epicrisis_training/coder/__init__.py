"""Multi-label classifiers that give a note its codes."""

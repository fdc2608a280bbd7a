"""Training of token taggers."""

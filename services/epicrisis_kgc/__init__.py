"""Knowledge graph completion with LowFER."""

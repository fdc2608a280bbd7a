"""Services over HTTP: the FastAPI scaffold, and the transport that calls it."""

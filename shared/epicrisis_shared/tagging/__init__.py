"""Token tagging: the text preparation and decoding that training and serving share."""

"""Prices: the user's files, the papers' data and the offline sample."""

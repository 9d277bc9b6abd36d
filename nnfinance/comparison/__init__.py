"""`compare`: every model on the user's own prices."""

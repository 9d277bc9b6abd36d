"""The two studies, and the comparison on a user's prices. These compute; `report` draws."""

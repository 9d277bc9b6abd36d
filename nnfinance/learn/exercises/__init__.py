"""`nnfinance exercises`: set a method's equations as exercises, mark the answers, and fit the model with them."""

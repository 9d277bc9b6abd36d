"""Two stock-forecasting papers in plain NumPy."""

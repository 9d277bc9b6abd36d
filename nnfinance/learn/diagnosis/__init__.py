"""The checks that `nnfinance gradcheck` runs on the package's equations, which the reader may have edited.

No check assumes what another equation computes: it calls that equation. So a tanh in place of the sigmoid passes,
provided that its derivative is changed with it.
"""

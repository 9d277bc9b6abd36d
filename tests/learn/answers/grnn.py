import numpy as np


def output(d2, y, beta):
    rho = np.exp(-beta * d2)
    return rho @ y / rho.sum(axis=1)


def static(queries, X, y, beta):
    return output(((queries[:, None] - X) ** 2).sum(axis=2), y, beta)


def dynamic(X, y, first, beta):
    return [static(X[t : t + 1], X[:t], y[:t], beta)[0] for t in range(first, len(X))]

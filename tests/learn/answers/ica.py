import numpy as np

from nnfinance.ica import gaussian_mean


def mix(A, s):
    return A @ s


def separate(W, x):
    return W @ x


def whitening_matrix(eigenvalues, eigenvectors):
    return np.diag(eigenvalues**-0.5) @ eigenvectors.T


def entropy(p, grid):
    return -np.trapezoid([q * np.log(q) if q else 0 for q in p], grid)


def negentropy(p, grid):
    variance = np.trapezoid(p * grid**2, grid) - np.trapezoid(p * grid, grid) ** 2
    return np.log(2 * np.pi * np.e * variance) / 2 - entropy(p, grid)


class LogCosh:
    def __call__(self, u):
        return np.log(np.cosh(self.a * u)) / self.a

    def derivatives(self, u):
        return np.tanh(self.a * u), self.a * (1 - np.tanh(self.a * u) ** 2)


class Gauss:
    def __call__(self, u):
        return -np.exp(-(u**2) / 2)

    def derivatives(self, u):
        return -u * self(u), (u**2 - 1) * self(u)


def contrast_negentropy(y, G):
    return (G(y).mean(axis=1) - gaussian_mean(G)) ** 2


def approximate_negentropy(y, terms):
    return sum(k * contrast_negentropy(y, G) for G, k in terms.items())


def fixed_point_step(W, z, G):
    return np.array([(z * G.derivatives(w @ z)[0]).mean(axis=1) - G.derivatives(w @ z)[1].mean() * w for w in W])


def deflate(w, found):
    w = w - sum((w @ row) * row for row in found)
    return w / np.linalg.norm(w)


def decorrelate(W):
    values, vectors = np.linalg.eigh(W @ W.T)
    return vectors @ np.diag(values**-0.5) @ vectors.T @ W

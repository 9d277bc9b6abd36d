import numpy as np


def moments(x):
    return x.mean(axis=1, keepdims=True), x.std(axis=1, keepdims=True)


def centre(x, mean):
    return x - mean


def standardise(x, mean, s):
    return (x - mean) / s


def covariance(z):
    return z @ z.T / z.shape[1]


def eigenpairs(matrix):
    values, vectors = np.linalg.eig(matrix)
    order = np.argsort(-values)
    return values[order], np.array([e * np.sign(e[abs(e).argmax()]) for e in vectors.T[order]]).T


def components(z, vectors):
    return vectors.T @ z


def contribution_rates(eigenvalues):
    return eigenvalues / sum(eigenvalues)


def cumulative_rates(eigenvalues):
    return np.cumsum(eigenvalues) / sum(eigenvalues)


def components_needed(eigenvalues, share=0.85):
    return np.argmax(cumulative_rates(eigenvalues) > share) + 1

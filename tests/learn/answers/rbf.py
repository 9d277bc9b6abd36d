import numpy as np


def centre_distances(X, centres):
    return np.array([((X - c) ** 2).sum(axis=1) for c in centres])


def basis(d2, beta):
    return np.exp(-beta * d2)


def weighted_average(values, rho):
    return values.T @ rho / rho.sum(axis=0)


def output(X, w, centres, beta):
    return weighted_average(w, basis(centre_distances(X, centres), beta))


def quadratic_cost(a, y):
    return np.sum((y - a) ** 2) / (2 * y.shape[1])


def weight_delta(phi, y, rho):
    return (phi - y) * rho / (y.shape[1] * rho.sum(axis=0))


def exponent_delta(e, w, phi):
    return e * (w - phi)


def centre_gradient(delta, X, centres, beta):
    return 2 * beta * np.array([d @ (X - c) for d, c in zip(delta, centres)])


def width_gradient(delta, d2):
    return -(delta * d2).sum(axis=1, keepdims=True)


def gradients(X, y, w, centres, beta):
    d2, phi = centre_distances(X, centres), output(X, w, centres, beta)
    e = weight_delta(phi, y, basis(d2, beta))
    delta = exponent_delta(e, w, phi)
    return e.sum(axis=1, keepdims=True), centre_gradient(delta, X, centres, beta), width_gradient(delta, d2)

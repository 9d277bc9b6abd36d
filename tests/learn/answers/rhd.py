import numpy as np


def reconstruct(mixing, sources, without):
    return sources @ mixing.T - sum(np.outer(sources[:, k], mixing[:, k]) for k in without)


def rhd(original, reconstructed):
    return np.mean((np.sign(original[1:] - original[:-1]) - np.sign(reconstructed[1:] - reconstructed[:-1])) ** 2)


def rhd_without_each(X, mixing, sources, dropped=()):
    errors = np.array([rhd(X, reconstruct(mixing, sources, [*dropped, k])) for k in range(sources.shape[1])])
    errors[list(dropped)] = np.inf
    return errors


def noise_component(errors):
    return np.argmin(errors)


def tna_order(X, mixing, sources):
    order = []
    while len(order) < sources.shape[1]:
        order.append(noise_component(rhd_without_each(X, mixing, sources, order)))
    return order

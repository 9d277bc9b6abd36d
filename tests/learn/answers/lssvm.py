import numpy as np


def objective(w_squared, xi, gamma):
    return w_squared / 2 + gamma / 2 * np.sum(xi**2)


def constraint(w, b, xi, phi, y):
    return phi @ w + b * np.ones(len(y)) - y - xi


def lagrangian(w, b, xi, lam, phi, y, gamma):
    return objective(w @ w, xi, gamma) + lam.T @ (phi @ w + b - y - xi)


def kkt_conditions(w, b, xi, lam, phi, y, gamma):
    return w + phi.T @ lam, sum(lam), gamma * xi - lam, constraint(w, b, xi, phi, y)


def bordered_system(kernel, X, y, gamma):
    matrix = np.ones((len(y) + 1, len(y) + 1))
    matrix[0, 0] = 0
    matrix[1:, 1:] = kernel(X, X) + np.eye(len(y)) / gamma
    return matrix, np.array([0, *y])


def solve_dual(kernel, X, y, gamma):
    solution = np.linalg.solve(*bordered_system(kernel, X, y, gamma))
    return solution[1:], solution[0]


def solve_primal(phi, y, gamma):
    centred = phi - phi.mean(axis=0)
    w = np.linalg.solve(centred.T @ centred + np.eye(phi.shape[1]) / gamma, centred.T @ y)
    b = np.mean(y - phi @ w)
    return gamma * (y - phi @ w - b), b


def kernel_predictor(X, kernel, centres, beta, b):
    return kernel(X, centres) @ beta + b

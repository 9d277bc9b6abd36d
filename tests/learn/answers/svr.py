import numpy as np


def linear_predictor(X, w, b):
    return X @ w + b


def slack(residual, epsilon):
    return np.maximum(0, abs(residual) - epsilon)


def primal_objective(w_squared, xi, cost):
    return w_squared / 2 + cost * sum(xi)


def dual_objective(w_squared, beta, y, epsilon):
    return y.T @ beta - epsilon * sum(abs(beta)) - w_squared / 2


def kernel_predictor(X, kernel, centres, beta, b):
    return beta @ kernel(centres, X) + b


def squared_distances(U, V):
    return ((U[:, None] - V) ** 2).sum(axis=2)


class Linear:
    def __call__(self, U, V):
        return U @ V.T


class Polynomial:
    def __call__(self, U, V):
        return (self.gamma * U @ V.T + self.coef0) ** self.degree


class Gaussian:
    def __call__(self, U, V):
        return np.exp(-self.gamma * squared_distances(U, V))


class Sigmoid:
    def __call__(self, U, V):
        return np.tanh(self.gamma * U @ V.T + self.coef0)

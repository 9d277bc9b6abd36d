import numpy as np


def linear_predictor(X, w, b):
    return X @ w + b


def slack(residual, epsilon):
    return np.maximum(0, abs(residual) - epsilon)


def primal_objective(w_squared, xi, cost):
    return w_squared / 2 + cost * sum(xi)


def dual_objective(w_squared, beta, y, epsilon):
    return y.T @ beta - epsilon * sum(abs(beta)) - w_squared / 2


def solve_dual(omega, y, cost, epsilon, tol, max_steps):
    beta = np.zeros(len(y))
    for _ in range(max_steps):
        r = y - omega @ beta
        up = np.where(beta < cost, r - np.where(beta >= 0, epsilon, -epsilon), -np.inf)
        down = np.where(beta > -cost, r + np.where(beta <= 0, epsilon, -epsilon), np.inf)
        i, j = up.argmax(), down.argmin()
        b = (up[i] + down[j]) / 2
        if up[i] - down[j] <= tol:
            return beta, b, True
        top = (up[i] - down[j]) / (omega[i, i] - 2 * omega[i, j] + omega[j, j])
        step = min(top, cost - beta[i] if beta[i] >= 0 else -beta[i], cost + beta[j] if beta[j] <= 0 else beta[j])
        beta[i] += step
        beta[j] -= step
    return beta, b, False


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

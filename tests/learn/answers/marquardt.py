import numpy as np

from nnfinance.bp import hidden_delta, sigmoid_derivative


def layer_jacobian(delta, a_below):
    by_weight = [delta_j * a_k for delta_j in delta for a_k in a_below]
    return np.vstack([by_weight, delta])


def jacobian(w, a, slope=1.0, output="linear"):
    columns = []
    for unit in np.eye(len(a[-1])):
        delta = unit[:, None] * (sigmoid_derivative(a[-1], slope) if output == "sigmoid" else np.ones_like(a[-1]))
        rows = []
        for k in reversed(range(len(w))):
            rows.insert(0, layer_jacobian(delta, a[k]))
            delta = hidden_delta(w[k], delta, a[k], slope)
        columns.append(np.vstack(rows))
    return np.hstack(columns)


def normal_equations(J, e):
    return J @ J.T, J @ e


def damped_step(H, g, mu):
    return -np.linalg.inv(H + mu * np.eye(len(H))) @ g

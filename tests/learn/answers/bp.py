import numpy as np


def sigmoid(z, slope=1.0):
    return 1 / (1 + np.exp(-slope * z))


def weighted_input(w, a, b):
    return w @ a + b


def activation(w, a, b, slope=1.0):
    return sigmoid(weighted_input(w, a, b), slope)


def forward(w, b, x, slope=1.0, output="linear"):
    a = [x]
    for k in range(len(w)):
        linear = k == len(w) - 1 and output == "linear"
        a.append(weighted_input(w[k], a[k], b[k]) if linear else activation(w[k], a[k], b[k], slope))
    return a


def quadratic_cost(a, y):
    return np.sum((y - a) ** 2) / (2 * y.shape[1])


def sigmoid_derivative(a, slope=1.0):
    return slope * a * (1 - a)


def output_delta(a, y, slope=1.0, output="linear"):
    return (a - y) * (sigmoid_derivative(a, slope) if output == "sigmoid" else 1)


def hidden_delta(w_next, delta_next, a, slope=1.0):
    return (w_next.T @ delta_next) * sigmoid_derivative(a, slope)


def weight_gradient(delta, a_below):
    return delta @ a_below.T


def bias_gradient(delta):
    return delta.sum(axis=1, keepdims=True)


def backpropagate(w, a, y, slope=1.0, output="linear"):
    delta, dw, db = output_delta(a[-1], y, slope, output), [], []
    for k in reversed(range(len(w))):
        dw.insert(0, weight_gradient(delta, a[k]))
        db.insert(0, bias_gradient(delta))
        delta = hidden_delta(w[k], delta, a[k], slope)
    return dw, db


def sgd_update(parameter, gradient_sum, rate):
    return parameter - rate * gradient_sum


def train_epoch(w, b, batches, eta, slope=1.0, output="linear", step="mean"):
    w, b = list(w), list(b)
    for x, y in batches:
        dw, db = backpropagate(w, forward(w, b, x, slope, output), y, slope, output)
        rate = eta if step == "sum" else eta / x.shape[1]
        for k in range(len(w)):
            w[k], b[k] = sgd_update(w[k], dw[k], rate), sgd_update(b[k], db[k], rate)
    return w, b


def still_training(cost, threshold):
    return ~(cost < threshold)


def hidden_size_ma(inputs, outputs=1):
    return np.floor(np.sqrt(0.43 * outputs * inputs + 0.12 * outputs**2 + 2.54 * inputs + 0.77 * outputs + 0.35) + 0.51)


def hidden_size_liu(inputs):
    return 2 * inputs + 1

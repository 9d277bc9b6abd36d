"""BP in JAX and in PyTorch, with the networks stacked as ours are, in float64 and on one thread.

Each trainer takes the arguments of `bp.fit`, and gives each run's final cost. `INSTALLED` has those that can run here.
"""

import os
from functools import cache
from importlib.util import find_spec

import numpy as np

from nnfinance.numerics.samples import Samples


def start(X, y, hidden, runs):
    """Give our own starting weights, as w², b², w³ and b³, for samples in rows."""
    w, b = Samples(X, y, hidden, runs, 0).initial_weights()
    return [np.ascontiguousarray(layer.mT) for layer in (w[0], b[0], w[1], b[1])]


def shuffles(rows, runs, epochs):
    rng = np.random.default_rng(0)
    order = np.tile(np.arange(rows), (runs, 1))
    return (rng.permuted(order, axis=1) for _ in range(epochs))


def costs(sigmoid, layers, X, y):
    """X: (samples, inputs), y: (samples,), each with or without an axis of runs -> (runs,)"""
    w2, b2, w3, b3 = layers
    return (((sigmoid(X @ w2 + b2) @ w3 + b3)[..., 0] - y) ** 2).mean(-1) / 2


@cache
def jax_functions():
    """Give one epoch and the costs, each compiled the first time that it meets a shape."""
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    import jax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    gradient = jax.grad(lambda layers, X, y: costs(jax.nn.sigmoid, layers, X, y).sum())

    def epoch(layers, X, y, order, eta, batch_size):
        def step(layers, rows):
            return [layer - eta * slope for layer, slope in zip(layers, gradient(layers, X[rows], y[rows]))], None

        whole = len(y) // batch_size * batch_size
        layers, _ = jax.lax.scan(step, layers, order[:, :whole].reshape(len(order), -1, batch_size).swapaxes(0, 1))
        return step(layers, order[:, whole:])[0] if whole < len(y) else layers

    return jax.jit(epoch, static_argnums=5), jax.jit(lambda *arguments: costs(jax.nn.sigmoid, *arguments))


def with_jax(X, y, hidden, eta, batch_size, epochs, runs, threshold=0.0):
    epoch, whole_costs = jax_functions()
    from jax.numpy import asarray

    layers = [asarray(layer) for layer in start(X, y, hidden, runs)]
    X, y = asarray(X), asarray(y)
    for order in shuffles(len(y), runs, epochs):
        layers = epoch(layers, X, y, order, eta, batch_size)
        if threshold and np.max(np.asarray(whole_costs(layers, X, y))) < threshold:
            break
    return np.asarray(whole_costs(layers, X, y))


def with_torch(X, y, hidden, eta, batch_size, epochs, runs, threshold=0.0):
    import torch

    torch.set_num_threads(1)
    layers = [torch.tensor(layer, requires_grad=True) for layer in start(X, y, hidden, runs)]
    X, y = torch.tensor(X), torch.tensor(y)

    @torch.no_grad()
    def whole_costs():
        return costs(torch.sigmoid, layers, X, y).numpy()

    for order in map(torch.from_numpy, shuffles(len(y), runs, epochs)):
        for batch in zip(X[order].split(batch_size, dim=1), y[order].split(batch_size, dim=1)):
            slopes = torch.autograd.grad(costs(torch.sigmoid, layers, *batch).sum(), layers)
            with torch.no_grad():
                for layer, slope in zip(layers, slopes):
                    layer.sub_(slope, alpha=eta)
        if threshold and whole_costs().max() < threshold:
            break
    return whole_costs()


TRAINERS = [("JAX", "jax", with_jax), ("PyTorch", "torch", with_torch)]
INSTALLED = {name: trainer for name, module, trainer in TRAINERS if find_spec(module)}

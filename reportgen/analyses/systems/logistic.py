"""Logistic regression on yes/no features."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from reportgen.analyses.systems.products import ThreadedMatrix
from reportgen.support.arrays import Array
from reportgen.support.matrices import with_values
from reportgen.support.workers import Workers

MOST_ITERATIONS = 2000
WORTH_THREADS = 500_000
_LIBRARIES = ThreadpoolController()  # finding them takes as long as a small fit


def _weights(train: sparse.csr_array, labels: Array) -> Array:
    """A row for each class that occurs, with the intercept last. Of two classes, only the second's."""
    model = LogisticRegression(C=1.0, max_iter=MOST_ITERATIONS).fit(train, labels)
    return np.column_stack([model.coef_, model.intercept_])


def fit(train: sparse.csr_array, labels: Array, jobs: int = 1) -> tuple[Array, Array, bool]:
    """The classes, their weights with the intercept last, and whether the fit converged.

    `labels` is one class for each item, or items × classes for a yes/no model of each class that varies.
    """
    # One thread in BLAS, because the order of floating-point sums must not depend on the cores.
    with _LIBRARIES.limit(limits=1), warnings.catch_warnings(record=True) as caught, Workers(jobs) as workers:
        warnings.simplefilter("always")
        train.sort_indices()  # which fixes the order of the sums
        train = with_values(train, train.data.astype(float))
        train = ThreadedMatrix.of(train, workers) if jobs > 1 and train.nnz >= WORTH_THREADS else train
        if labels.ndim == 2:
            classes = np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0))
            weights = np.vstack([_weights(train, labels[:, each]) for each in classes])
        else:
            classes, weights = np.unique(labels), _weights(train, labels)
            weights = weights if len(classes) > 2 else np.vstack([-weights, weights])
    return classes, weights, not any(issubclass(each.category, ConvergenceWarning) for each in caught)

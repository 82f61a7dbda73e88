"""Slow or special ways to the optimal rule's confusion matrix, sharing no code with the product."""

import numpy as np
from scipy import integrate, stats


def random_populations(rng, groups, p):
    """Overlapping populations whose covariances have no eigenvectors in common."""
    factors = np.eye(p) + rng.normal(size=(groups, p, p)) * 0.3 / p**0.75
    return rng.normal(size=(groups, p)) / np.sqrt(p), factors @ factors.mT


def total_error(confusion, priors):
    return float(np.dot(priors, 1 - np.diagonal(confusion)))


def equal_covariance_confusion(distance, priors, costs):
    cutoff = np.log(priors[0] * costs[0][1] / (priors[1] * costs[1][0])) / distance
    to_first = stats.norm.cdf([cutoff + distance / 2, cutoff - distance / 2])
    return np.column_stack([to_first, 1 - to_first])


def proportional_confusion(p, distance, ratio, priors):
    """N(0, I) against N(m, ratio I), ratio > 1: the first wins in a ball around -m/(ratio - 1)."""
    centre = distance / (ratio - 1)
    level = p * np.log(ratio) + 2 * np.log(priors[0] / priors[1]) + distance * centre
    squared_radius = level * ratio / (ratio - 1)
    to_first = stats.ncx2.cdf(
        [squared_radius, squared_radius / ratio], p, [centre**2, (centre + distance) ** 2 / ratio]
    )
    return np.column_stack([to_first, 1 - to_first])


def one_variable_confusion(means, variances, priors, costs):
    """Cell probabilities on a fine grid, each cell allocated by its midpoint."""
    means, sds = np.array(means)[:, None], np.sqrt(variances)[:, None]
    edges = np.linspace((means - 7 * sds).min(), (means + 7 * sds).max(), 1_000_001)
    densities = np.exp(-0.5 * (((edges[1:] + edges[:-1]) / 2 - means) / sds) ** 2) / sds
    allocations = (np.transpose(costs) * priors @ densities).argmin(axis=0)
    masses = densities * (edges[1] - edges[0]) / np.sqrt(2 * np.pi)
    return np.array([np.bincount(allocations, mass, len(means)) for mass in masses])


def imhof_error(means, covariances, priors):
    """Any two populations, by inverting the characteristic function of the log density ratio."""
    return sum(
        priors[i] * _probability_of_losing(means, covariances, priors, i, 1 - i) for i in (0, 1)
    )


def _probability_of_losing(means, covariances, priors, own, other):
    factor, other_factor = np.linalg.cholesky(covariances[[own, other]])
    linear_map = np.linalg.solve(other_factor, factor)
    origin = np.linalg.solve(other_factor, means[own] - means[other])
    # ln(p_other f_other / p_own f_own) = Σ (a z² + b z) + c for independent standard normal z.
    a, axes = np.linalg.eigh((np.eye(len(origin)) - linear_map.T @ linear_map) / 2)
    b = -origin @ linear_map @ axes
    c = np.log(priors[other] / priors[own] * np.linalg.det(linear_map)) - origin @ origin / 2

    def integrand(t):
        scale = 1 - 2j * t * a
        return np.exp(1j * t * c - (np.log(scale) + (t * b) ** 2 / scale).sum() / 2).imag / t

    return 0.5 + integrate.quad(integrand, 0, np.inf, epsabs=1e-7, limit=2000)[0] / np.pi


def monte_carlo_confusion(means, covariances, priors, costs, rng, draws):
    rows = []
    for mean, covariance in zip(means, covariances, strict=True):
        x = rng.multivariate_normal(mean, covariance, draws)
        densities = [
            stats.multivariate_normal(m, c).pdf(x) for m, c in zip(means, covariances, strict=True)
        ]
        allocations = (np.transpose(costs) * priors @ densities).argmin(axis=0)
        rows.append(np.bincount(allocations, minlength=len(means)) / draws)
    return np.array(rows)

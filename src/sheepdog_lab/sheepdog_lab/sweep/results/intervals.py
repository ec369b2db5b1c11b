"""Estimates with 95% confidence intervals, for whole arrays of variants at once."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from sheepdog_core.arrays import Floats

_QUANTILE = 0.975
_Z = float(ndtri(_QUANTILE))


class Estimate(NamedTuple):
    """Arrays of one shape, with NaN wherever there are too few trials to tell."""

    value: Floats
    low: Floats
    high: Floats
    trials: Floats

    def at(self, index: Any) -> 'Estimate':
        return Estimate(*(array[index] for array in self))


class Moments(NamedTuple):
    """All that is kept of a sample: Welford's running mean and sum of squared deviations."""

    trials: Floats
    mean: Floats
    squares: Floats

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> 'Moments':
        return cls(np.zeros(shape), np.zeros(shape), np.zeros(shape))

    def at(self, index: Any) -> 'Moments':
        return Moments(*(array[index] for array in self))

    def add(self, values: Floats) -> None:
        """Take one more value for each element. NaN is no value."""
        known = ~np.isnan(values)
        self.trials[known] += 1
        deviation = values[known] - self.mean[known]
        self.mean[known] += deviation / self.trials[known]
        self.squares[known] += deviation * (values[known] - self.mean[known])

    @property
    def value(self) -> Floats:
        return np.where(self.trials > 0, self.mean, np.nan)

    @property
    def variance(self) -> Floats:
        return self.squares / np.where(self.trials > 1, self.trials - 1, np.nan)


def mean(sample: Moments) -> Estimate:
    """Student's t interval. On differences seed by seed, this is the paired one."""
    margin = stdtrit(sample.trials - 1, _QUANTILE) * np.sqrt(sample.variance / sample.trials)
    return Estimate(sample.value, sample.value - margin, sample.value + margin, sample.trials)


def rate(sample: Moments) -> Estimate:
    """Wilson's score interval for a sample of zeros and ones, which stays sound at 0 and 100%."""
    trials = np.where(sample.trials > 0, sample.trials, np.nan)
    share = np.round(sample.mean * trials) / trials
    centre = (share + _Z**2 / (2 * trials)) / (1 + _Z**2 / trials)
    margin = _Z * np.sqrt(share * (1 - share) * trials + _Z**2 / 4) / (trials + _Z**2)
    low, high = np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)
    return Estimate(share, low, high, sample.trials)


def paired_rate_difference(differences: Moments) -> Estimate:
    """Bonett and Price's interval, from differences of -1, 0 and 1.

    It adds a pair that disagrees each way, so seeds that all agree do not give a width of zero.
    """
    trials = np.where(differences.trials > 0, differences.trials, np.nan)
    net = np.round(differences.mean * trials)
    disagreeing = np.round(differences.squares + trials * differences.mean**2)
    centre = net / (trials + 2)
    margin = _Z * np.sqrt(((disagreeing + 2) / (trials + 2) - centre**2) / (trials + 2))
    low, high = np.clip(centre - margin, -1, 1), np.clip(centre + margin, -1, 1)
    return Estimate(net / trials, low, high, differences.trials)


def mean_difference(sample: Moments, baseline: Moments) -> Estimate:
    """Welch's interval, for independent samples."""
    own, other = sample.variance / sample.trials, baseline.variance / baseline.trials
    spread = own**2 / (sample.trials - 1) + other**2 / (baseline.trials - 1)
    freedom = np.divide((own + other) ** 2, spread, out=np.ones_like(spread), where=spread > 0)
    margin = stdtrit(freedom, _QUANTILE) * np.sqrt(own + other)
    value = sample.value - baseline.value
    trials = np.minimum(sample.trials, baseline.trials)
    return Estimate(value, value - margin, value + margin, trials)


def rate_difference(sample: Moments, baseline: Moments) -> Estimate:
    """Newcombe's interval, for independent samples: it joins their two Wilson intervals."""
    own, other = rate(sample), rate(baseline)
    value = own.value - other.value
    low = value - np.hypot(own.value - own.low, other.high - other.value)
    high = value + np.hypot(own.high - own.value, other.value - other.low)
    return Estimate(value, low, high, np.minimum(own.trials, other.trials))

"""Train a dog in the Gymnasium environment, and run it as a strategy.

`python examples/trained_dog.py weights.npy` trains. Then set dog.strategy=examples/trained_dog.py
and dog.policy.weights=weights.npy.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import sheepdog as sd

GOAL, CENTRE = 0, 4  # their places in an observation


def actions_for(observations, weights):
    """Weigh three directions, each by a linear function of two distances."""
    herd = observations[..., CENTRE : CENTRE + 2]
    goal = observations[..., GOAL : GOAL + 2]
    vectors = np.stack([herd, goal, goal - herd], axis=-2)
    distances = np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6
    features = np.stack([np.ones_like(distances[..., 0, 0]), *distances[..., ::2, 0].T], axis=-1)
    return ((features @ weights)[..., None] * vectors / distances).sum(axis=-2)


class TrainedDog(sd.Policy):
    """Loads what `train` saved."""

    @dataclass(frozen=True, kw_only=True)
    class Parameters(sd.PolicyParameters):
        weights: Path = sd.setting(sd.REQUIRED, 'The file that training wrote')

    def prepare(self, parameters, scenario):
        self.weights = np.load(parameters.weights)
        return super().prepare(parameters, scenario)

    def act(self, observations):
        return actions_for(observations, self.weights)


def train(generations=12, population=24, steps=700):
    """Return weights found by the cross-entropy method. Any other learner would serve."""
    import gymnasium

    environment = gymnasium.make(
        'sheepdog_lab.learning.environment:sheepdog/Herding-v0',
        overrides={'sheep.count': 5, 'steps': steps},
    )

    def reward_of(weights, seed):
        observation, _ = environment.reset(seed=seed)
        total = 0.0
        for _ in range(steps):
            observation, reward, *_ = environment.step(actions_for(observation, weights))
            total += reward
        return total

    random, mean, deviation = np.random.default_rng(0), np.zeros((3, 3)), np.ones((3, 3))
    for generation in range(generations):
        tried = random.normal(mean, deviation, (population, 3, 3))
        rewards = [reward_of(weights, 1000 + generation) for weights in tried]
        best = tried[np.argsort(rewards)[-population // 4 :]]
        mean, deviation = best.mean(axis=0), best.std(axis=0) + 0.05
        print(f'generation {generation}: best reward {max(rewards):.2f}')
    return mean


if __name__ == '__main__':
    np.save(sys.argv[1] if len(sys.argv) > 1 else 'weights.npy', train())

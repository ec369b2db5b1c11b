"""Put the summaries of scenarios with different units on one scale."""

from collections.abc import Mapping, Sequence

from sheepdog_lab.measures.summary import Summary

_LENGTHS = ('guidance_distance', 'final_distance', 'cohesion', 'dog_path_length')
_SPEEDS = ('sheep_speed', 'dog_speed')
_STEPS = ('arrival_step',)


class CommonUnits:
    """Converts only what differs: lengths to metres, and steps to those of the first scenario."""

    def __init__(self, units: Sequence[Mapping[str, float]]) -> None:
        """Take each scenario's section `units`."""
        self.names: dict[str, str] = {}  # the unit of each measure that is converted
        self._factors: dict[str, tuple[float, ...]] = {}
        lengths, steps = (tuple(each.get(key, 1.0) for each in units) for key in ('length', 'step'))
        if len(set(lengths)) > 1:
            self.names |= dict.fromkeys(_LENGTHS, 'm') | dict.fromkeys(_SPEEDS, 'm/s')
            self._factors |= dict.fromkeys(_LENGTHS + _SPEEDS, lengths)
        if len(set(steps)) > 1:
            self.names |= dict.fromkeys(_STEPS, f'steps of {steps[0]:g} s')
            self._factors |= dict.fromkeys(_STEPS, tuple(step / steps[0] for step in steps))

    def convert(self, summary: Summary, scenario: int) -> Summary:
        return summary | {
            key: summary[key] * factors[scenario]
            for key, factors in self._factors.items()
            if summary.get(key) is not None
        }

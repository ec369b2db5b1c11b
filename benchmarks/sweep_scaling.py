"""A sweep on one core and on two, beside what the machine gives two unrelated processes.

Run it with `./sheepdog exec python benchmarks/sweep_scaling.py [SEEDS]`, on an idle machine. The
study is Figure 13 with fewer seeds. Rates leave out the start and the report.
"""

import contextlib
import multiprocessing
import statistics
import sys
import time

from sheepdog_lab.experiments.study import load_study
from sheepdog_lab.experiments.trials import Trial, run_batch
from sheepdog_lab.experiments.variants import resolve_variants
from sheepdog_lab.experiments.workers.pool import Pool

ROUNDS = 3


def sweep_rate(trials: list[Trial], workers: int) -> float:
    # The clock starts once every worker has loaded its kernels.
    warm_up = trials[:20]
    with contextlib.closing(Pool(workers)) as pool:
        ends = [time.perf_counter() for _ in pool.run(warm_up + trials)]
    return len(trials) / (ends[-1] - ends[len(warm_up) - 1])


def loop_rate(trials: list[Trial]) -> float:
    for trial in trials[:20]:
        run_batch([trial])
    started = time.perf_counter()
    for trial in trials:
        run_batch([trial])
    return len(trials) / (time.perf_counter() - started)


def plain_rate(trials: list[Trial], processes: int) -> float:
    with multiprocessing.get_context('spawn').Pool(processes) as pool:
        return sum(pool.map(loop_rate, [trials] * processes, chunksize=1))


def main() -> None:
    design = resolve_variants(load_study('paper_figure13'), {})
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    trials = [Trial(n, seed, each) for seed in seeds for n, each in enumerate(design.variants)]
    print('trials per second   one core  two cores  ratio')
    for name, rate in (('sweep', sweep_rate), ('plain loops', plain_rate)):
        rounds = [(rate(trials, 1), rate(trials, 2)) for _ in range(ROUNDS)]
        one, two = map(statistics.median, zip(*rounds, strict=True))
        print(f'{name:<18}{one:10.1f}{two:11.1f}{two / one:7.2f}')


if __name__ == '__main__':
    main()

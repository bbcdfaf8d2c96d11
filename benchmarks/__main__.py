"""Measure geoml's speed, and print each figure beside its target. The status is 1 on a miss."""

import argparse
import compileall
import sys
from pathlib import Path

import geoml
from benchmarks import advice, commands, default_run, fits, laboratory, monitoring, updating
from geoml.messages import InputError, suggestion

BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        fits.hho_elm,
        fits.default_hho_elm,
        fits.woa_kelm,
        fits.cs_kelm,
        fits.rvm,
        fits.rvm_slump,
        default_run.default_run,
        commands.whole_run,
        commands.intervals,
        commands.workers,
        commands.default_jobs,
        commands.start_up,
        commands.large_tables,
        monitoring.monitoring_run,
        monitoring.morning,
        monitoring.a_year_of_updates,
        advice.advice,
        laboratory.suggest,
        laboratory.explain,
        updating.drive_update,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    for name in names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark '{name}'. {suggestion(name, BENCHMARKS)}")
    # pip compiles the peers when it installs them, but not a checkout.
    compileall.compile_dir(Path(geoml.__file__).parent, quiet=1)
    met = True
    for name in names:
        try:
            for figure in BENCHMARKS[name]():
                print(figure, flush=True)
                met &= figure.met
        except InputError as error:  # real data that cannot be fetched
            print(f"{name} was not measured: {error}", flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

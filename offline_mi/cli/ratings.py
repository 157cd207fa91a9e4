"""`offline-mi ratings`"""

from pathlib import Path

import click

from . import options
from .output import print_json, print_table


@click.group()
def ratings() -> None:
    """Have experts rate sessions, blind to the method."""


@ratings.command()
@click.argument("paths", metavar="DIR|FILE...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--profiles", type=click.IntRange(1), help="Draw this many profiles.  [default: all]")
@options.seed
def export(paths: tuple[str, ...], out: Path, profiles: int | None, seed: int | None) -> None:
    """Write shuffled sessions and a form for the raters, and a key for you."""
    import secrets

    from ..evaluation import ratings
    from ..evaluation.samples import gather

    count = ratings.export(gather(paths)[0], out, profiles, secrets.randbits(32) if seed is None else seed)
    click.echo(f"Give each rater a copy of {out / 'for-raters'} ({count} sessions). Keep {out / 'key.json'} from them.")


@ratings.command()
@click.argument("key", type=click.Path(path_type=Path))
@click.argument("forms", metavar="FORM...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.as_json
def read(key: Path, forms: tuple[Path, ...], as_json: bool) -> None:
    """Read one filled form for each rater: means, agreement and paired tests."""
    from ..evaluation import ratings

    found = ratings.read(key, forms)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    print_table(
        ["Scale", *found.means, "Agreement, ICC(2,1)"],
        [(s, *(own[s] for own in found.means.values()), _number(icc, 2)) for s, icc in found.agreement.items()],
    )
    click.echo()
    print_table(
        ["Scale", "Methods", "Profiles", "Difference", "p, uncorrected"],
        [
            (c.scale, " less ".join(c.methods), c.profiles, f"{c.difference:+.2f}", _number(c.p, 4))
            for c in found.comparisons
        ],
    )


def _number(value: float | None, digits: int) -> str:
    return "undefined" if value is None else f"{value:.{digits}f}"

"""Whether results may stand in one table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from austream.errors import AustreamError
from austream.io.text import counted, say
from austream.settings import NONE
from austream.tables.integrity import presence_columns
from austream.tables.sidecar import method_version

if TYPE_CHECKING:
    from austream.study.results import Result


def check_comparable(results: Sequence["Result"]) -> None:
    """Take the results that have not failed."""
    _refuse_mixing(results)
    described = {result: result.record for result in results if result.record}
    _check_baselines(list(described))
    steadied = {own.get("settings", {}).get("smoothing"): r for r, own in described.items()}
    if len(steadied) > 1 and False in steadied:
        say(f"Only some results, such as {steadied[False].name}, were made with --no-smoothing.")


def _check_baselines(results: Sequence["Result"]) -> None:
    """Without a baseline, the shape of a face at rest counts as action, and with one it does not.

    Kinds of baseline differ far less, and a manifest may choose any for any person.
    """
    kinds: dict[str, dict[Result, None]] = {}
    for result in results:
        for face_id in result.listed or [0]:
            kinds.setdefault(result.baseline(face_id), {})[result] = None
    if len(kinds) < 2:
        return
    for result in kinds.get(NONE, []):
        if not result.listed:
            other = next(iter(next(own for kind, own in kinds.items() if kind != NONE)))
            raise AustreamError(
                f"{result.csv} and {other.csv}: do not compare, since only the second has a "
                "baseline; analyse them alike, or set each person's in a manifest"
            )
    counts = (
        f"{kind} for {counted(len(own), 'recording')}, such as {next(iter(own)).name}"
        for kind, own in kinds.items()
    )
    say(f"The baselines differ, which can pass for an effect: {'; '.join(counts)}.")


def _refuse_mixing(results: Sequence["Result"]) -> None:
    by_model = {r.record["model"]["sha256"] if r.record else None: r for r in results}
    if len(by_model) > 1:
        first, second, *_ = by_model.values()
        cause = (
            "one has no JSON to name its model"
            if None in by_model
            else "they come from different models"
        )
        raise AustreamError(
            f"{first.csv} and {second.csv}: do not compare, since {cause}; take them separately"
        )
    by_method = {method_version(r.record): r for r in results if r.record}
    if len(by_method) > 1:
        first, second, *_ = by_method.values()
        raise AustreamError(
            f"{first.csv} and {second.csv}: do not compare, since their releases measure "
            "differently; analyse the older recordings again"
        )
    headers = {presence_columns(r.csv): r.csv for r in results if r.record is None}
    if len(headers) > 1:
        one, other, *_ = headers.values()
        raise AustreamError(
            f"{one} and {other}: do not compare, since their models have different AUs"
        )

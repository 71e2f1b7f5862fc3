"""austream review."""

import threading
import webbrowser
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from austream.cli.study_options import RuleOptions, TrialOptions
from austream.errors import AustreamError
from austream.io.files import check_output, replace_file
from austream.io.text import counted, say
from austream.study.rules import Rules
from austream.study.trials.options import Trials

if TYPE_CHECKING:
    from austream.review.study import Study


def command(
    results: Path,
    /,
    *,
    videos: Path | None = None,
    no_browser: bool = False,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 0,
    from_elan: Path | None = None,
    save_labels: Path | None = None,
    overwrite: bool = False,
    rules: RuleOptions = Rules(),
    trials: TrialOptions = Trials(),
) -> None:
    """Look at results beside their videos, correct them, and grade frames to teach austream.

    Parameters
    ----------
    results
        One CSV, or a folder of results.
    videos
        The folder of the videos, if they have moved since the analysis.
    no_browser
        Only print the address.
    port
        The port on this computer. The default is any that is free.
    from_elan
        Read a corrected ELAN file, or a folder of them, back as corrections, and stop.
    save_labels
        Write the frames that were graded to teach, for `austream train --labels`, and stop.
    overwrite
        Replace that file if it exists.
    """
    from austream.review.study import Study
    from austream.study.results import find_results
    from austream.study.trials.events import find_events

    if videos and not videos.exists():
        raise AustreamError(f"{videos}: there is no such folder")
    found = find_results([results])
    with closing(Study(found, rules, find_events(found, trials), videos)) as study:
        if from_elan:
            _read_elan(study, from_elan)
        if save_labels:
            check_output(save_labels, overwrite, [result.csv for result in found])
            content, count = study.labels(save_labels.parent)
            replace_file(save_labels, content)
            say(f"Saved {save_labels}, with {counted(count, 'frame')}.")
        if not (from_elan or save_labels):
            _serve(study, port, not no_browser)


def _read_elan(study: "Study", given: Path) -> None:
    path = None
    for path, count in study.read_elan(given):
        say(f"{path}: {counted(count, 'new correction')}")
    if path is None:
        example = f"{study.results[0].name}.eaf"
        raise AustreamError(f"{given}: expected ELAN files named after results, such as {example}")


def _serve(study: "Study", port: int, open_browser: bool) -> None:
    threading.Thread(target=study.warm_up, daemon=True).start()
    from austream.review.server import Server

    server = Server(study, port)
    print(server.address, flush=True)
    say("Keep that address to yourself. Every change is saved at once, and Ctrl-C stops.")
    if open_browser:  # Some browsers return only when they are closed.
        opening = [server.single_use_address]
        threading.Thread(target=webbrowser.open, args=opening, daemon=True).start()
    # The decoder loads while the CSV is parsed, which leaves the interpreter free.
    threading.Thread(target=import_module, args=["austream.study.report.footage"]).start()
    with suppress(KeyboardInterrupt):
        server.run()

"""austream train."""

from austream.cli.options import OptionalOutput
from austream.errors import UsageError
from austream.files import check_output
from austream.text import say
from austream.units import code
from offline.commands.data import DataOptions


def command(
    *, data: DataOptions = DataOptions(), output: OptionalOutput = None, overwrite: bool = False
) -> None:
    """Train a model on one database or any mix, for use with `austream --model`.

    Parameters
    ----------
    output
        The model file to write.
    overwrite
        Replace that file if it exists. It stays intact unless training succeeds.
    """
    if data.check:
        from offline.reports.census import print_census

        corpus = data.read()
        print_census(corpus.real + corpus.renders)
        return
    if output is None:
        raise UsageError("give the model file to write, as -o FILE")
    check_output(output, overwrite, [*data.labels, *filter(None, [data.recipe])])

    from austream.model.file import load_model, save_model
    from offline.dataset import LEAST_CASES, Dataset
    from offline.learning.aids import learn_aids
    from offline.learning.parallel import one_blas_thread
    from offline.training import check_learnable, train

    corpus = data.read()
    extracted = corpus.extract()
    dataset = Dataset(extracted)
    check_learnable(dataset, least_subjects=2)
    if dataset.too_rare:
        say(
            f"Left out, for want of {LEAST_CASES} frames with it and {LEAST_CASES} without: "
            f"{', '.join(map(code, dataset.too_rare))}"
        )
    if dataset.heads == 1:
        say("Too few of the frames have a baseline, so this model will work without one.")
    with one_blas_thread():
        aids = load_model().aids if corpus.real else learn_aids(extracted[0][1])
        model = train(dataset, corpus.plan(), corpus.cache.settings, aids, data.quiet)
    save_model(model, output)
    if not data.quiet:
        say(
            f"Saved {output}, with {len(model.units)} AUs. `austream info {output}` "
            "gives its scores."
        )

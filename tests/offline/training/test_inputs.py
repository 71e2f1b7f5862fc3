from contextlib import closing

import numpy as np
import pytest

from austream.features.halves import Half
from austream.features.settings import FeatureSettings
from austream.model.file import load_model
from austream.model.model import Linear, expand
from offline.data.databases import labels_csv
from offline.data.extraction import FeatureCache
from offline.training.dataset import Dataset
from offline.training.inputs import Components, PapersInputs


@pytest.fixture
def dataset(database, cached):
    read = labels_csv.read([database("labels")])
    return Dataset([(read, FeatureCache(cached[1]).extract(read.recordings, 1, quiet=True))])


def test_the_papers_method_takes_no_grid_of_gradients(dataset):
    inputs = PapersInputs(dataset, [dataset.members], head=0)
    [own], [whole] = inputs.chunks((), 0), dataset.chunks(dataset.members, 0)
    linear = Linear(np.ones((1, inputs.width(()))), np.zeros(1))
    weights = inputs.expanded((), linear).weights
    assert np.count_nonzero(weights) == FeatureSettings(grids=()).size < weights.size
    assert whole.features @ weights.T == pytest.approx(linear(own.features))


@pytest.mark.parametrize("halves", [(Half.LOWER,), tuple(Half)])
def test_weights_on_the_principal_axes_give_the_same_on_the_runtimes_features(dataset, halves):
    bases, [whole] = load_model().bases, dataset.chunks(dataset.members, 0)
    with closing(Components(dataset, [dataset.members], 0, bases)) as inputs:
        [own] = inputs.chunks(halves, 0)
        linear = Linear(np.random.default_rng(0).normal(size=(2, inputs.width(halves))), np.ones(2))
        found = inputs.expanded(halves, linear)(expand(bases, whole.features))
    assert np.ptp(found, axis=0).min() > 1
    assert found == pytest.approx(linear(own.features), abs=0.02)

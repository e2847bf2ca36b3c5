import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from support import MIR165A

import stemloop
from stemloop.methods import modelfile
from stemloop.training import trees

NETWORK = modelfile.shipped("network", "plant")


def rewritten(name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(NETWORK) as source, zipfile.ZipFile(buffer, "w") as target:
        for member in source.namelist():
            target.writestr(member, change(source.read(member)) if member == name else source.read(member))
    return buffer.getvalue()


def array(values):
    np.save(buffer := io.BytesIO(), values)
    return lambda _: buffer.getvalue()


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a model file ran code",)


CASES = {
    "a pickle": (lambda: pickle.dumps(Trap()), "not a stemloop model"),
    "a pickle inside": (lambda: rewritten("network.weights.npy", array(np.array([Trap()]))), "damaged"),
    "cut off": (lambda: NETWORK.read_bytes()[:100_000], "damaged"),
    "newer": (
        lambda: rewritten("manifest.json", lambda m: json.dumps(json.loads(m) | {"format_version": 99})),
        "newer",
    ),
    "wrong shapes": (lambda: rewritten("network.trees.leaves.npy", array(np.zeros((2, 2)))), "damaged"),
    "broken network": (lambda: rewritten("network.onnx.npy", array(np.zeros(9, np.uint8))), "does not run"),
    "other kingdom": (lambda: modelfile.shipped("network", "animal").read_bytes(), "--kingdom animal"),
}


@pytest.mark.parametrize("case", CASES)
def test_bad_models_are_refused(write, case):
    content, cause = CASES[case]
    with pytest.raises(stemloop.ModelError, match=cause):
        stemloop.predict(MIR165A, "plant", model=write(content()))


def test_shipped_models_are_small_and_list_their_training_data():
    paths = list(NETWORK.parent.glob("*.npz"))
    assert len(paths) == 6
    assert all(path.stat().st_size < 4e6 and len(modelfile.load(path).trained_on) > 1000 for path in paths)


def test_copied_trees_equal_scikit_learns(monkeypatch):
    boosters = []
    monkeypatch.setattr(
        trees,
        "HistGradientBoostingClassifier",
        lambda **k: boosters.append(HistGradientBoostingClassifier(**k)) or boosters[0],
    )
    rows = np.random.default_rng(0).random((60, 6), np.float32)
    copied = trees.fit_trees(rows, rows[:, 0] * rows[:, 1] > 0.2, None, 20, 4, 0.1)
    assert copied.logits(rows) == pytest.approx(boosters[0].decision_function(rows), abs=1e-4)

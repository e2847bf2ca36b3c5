import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import HAIRPINS_FILE, MIR165A, MIR165A_MATURE, REGION, bases, hairpin_like

import stemloop
from stemloop.rna.alphabet import reverse_complement

METHODS = st.sampled_from(["network", "svm"])


def one(sequence, kingdom="plant", **options):
    (prediction,) = stemloop.predict(("a", sequence), kingdom, **options)
    return prediction


@pytest.mark.parametrize("method", ["network", "svm"])
def test_real_precursors_outscore_other_sequence(method):
    found = {p.id: p for p in stemloop.predict(HAIRPINS_FILE, "plant", method=method)}
    assert (found.pop("not-a-miRNA").score or 0) < min(0.1, *(p.score for p in found.values()))
    assert {MIR165A_MATURE} & {found["ath-MIR165a"].mature_seq, found["ath-MIR165a"].star_seq}


def test_families_and_strands():
    found = list(stemloop.predict(HAIRPINS_FILE, "plant"))[:5]
    assert [p.family for p in found] == ["MIR166", "MIR171", "MIR159", "MIR394", "MIR399"]
    assert all(p.is_mirna and p.score > one(reverse_complement(p.sequence)).score for p in found)


@given(hairpin_like(), st.sampled_from(["plant", "animal"]), METHODS)
def test_geometry_always_holds(sequence, kingdom, method):
    prediction = one(sequence, kingdom, method=method, top=500)
    assert bool(prediction.duplexes) == (prediction.status == "ok")
    chances = [duplex.probability for duplex in prediction.duplexes]
    assert chances == sorted(chances, reverse=True) and all(0 <= chance <= 1 for chance in chances)
    for duplex in prediction.duplexes:
        five, three = sorted([duplex.mature, duplex.star])
        assert 0 <= five.start < five.end <= three.start < three.end <= len(sequence)
        assert 20 <= duplex.mature.length <= (24 if kingdom == "plant" else 26)
        assert "(" in five.of(prediction.structure) and ")" in three.of(prediction.structure)


@settings(max_examples=30)
@given(st.integers(0, 19000), st.integers(0, 119), METHODS)
def test_one_n_never_raises_a_score(start, place, method):
    sequence = REGION[start : start + 120]
    with_n = sequence[:place] + "N" + sequence[place + 1 :]
    assert (one(with_n, method=method).score or 0) <= (one(sequence, method=method).score or 0)


@pytest.mark.parametrize("kingdom", ["plant", "animal"])
def test_repeats_and_palindromes_are_not_called(kingdom):
    arms = [bases(50, seed) for seed in range(20)] + ["AU" * 25, "GC" * 25, "CAG" * 16, "A" * 40]
    assert not any(one(arm + "GAAA" + reverse_complement(arm), kingdom).is_mirna for arm in arms)


def test_odd_records_get_a_status():
    records = {
        "empty": "",
        "too_short": MIR165A_MATURE,
        "too_long": "A" * 3001,
        "not_nucleotide": "MEEPQ" * 20,
        "ambiguous_bases": MIR165A + "N" * 30,
        "no_hairpin": "A" * 80,
        "ok": MIR165A,
    }
    assert [p.status for p in stemloop.predict(records.items(), "plant")] == list(records)


@pytest.mark.parametrize("method", ["network", "svm"])
def test_threads_and_order_change_nothing(method):
    records = [(str(start), REGION[start : start + 90]) for start in range(0, 4000, 100)]
    forward = list(stemloop.predict(records, "plant", method=method, threads=1))
    assert forward == list(stemloop.predict(records[::-1], "plant", method=method, threads=3))[::-1]


def test_per_arm():
    assert sorted(duplex.arm for duplex in one(MIR165A, per_arm=True).duplexes) == ["3p", "5p"]


def test_input_is_streamed():
    endless = (("a", MIR165A) for _ in iter(int, 1))
    assert next(stemloop.predict(endless, "plant")).is_mirna


def test_mistakes_are_raised_at_the_call():
    with pytest.raises(stemloop.UsageError, match="plant, animal"):
        stemloop.predict(MIR165A, "fungus")
    with pytest.raises(stemloop.DataError, match="no such file"):
        stemloop.predict([HAIRPINS_FILE, "missing.fa"], "plant")

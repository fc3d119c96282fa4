from concurrent.futures import ThreadPoolExecutor

import pytest

import ncmviz
from ncmviz.coalescent.engine import buffers
from ncmviz.progress import Cancelled, silent


def take_largest(sizes, but=0):
    return [next(sizes) for _ in buffers._CAPACITIES[but:]][-1]


def elsewhere(progress, but=0):
    def work():
        with buffers.growing_buffers(progress) as sizes:
            return len(take_largest(sizes, but).arcs)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def cancel(_):
    raise Cancelled


def test_threads_have_the_largest_buffers_in_turn_and_can_cancel_the_wait():
    with buffers.growing_buffers(silent) as sizes:
        take_largest(sizes)
        with pytest.raises(Cancelled):
            elsewhere(cancel)
    assert elsewhere(cancel) == buffers._CAPACITIES[-1]


def test_threads_share_the_next_size_unless_one_has_the_largest():
    with buffers.growing_buffers(silent) as sizes:
        take_largest(sizes, but=1)
        assert elsewhere(cancel, but=1) == buffers._CAPACITIES[-2]
        next(sizes)
        assert elsewhere(cancel, but=2) == buffers._CAPACITIES[-3]
        with pytest.raises(Cancelled):
            elsewhere(cancel, but=1)


@pytest.mark.parametrize(
    "call", [ncmviz.fit, ncmviz.expected_extra_lineages, ncmviz.log_likelihood]
)
def test_a_kept_refusal_does_not_hold_the_largest_buffers(call, monkeypatch):
    monkeypatch.setattr(buffers, "_CAPACITIES", (64, 128, 256))
    monkeypatch.setattr(buffers, "_kept", type(buffers._kept)())
    with pytest.raises(ncmviz.InputError, match="needs more than 256 steps") as kept:
        call("((A,((B,C,D,E))#H1),(#H1,F));", "[&R](A,B,C,D,E,F);")
    assert elsewhere(cancel) == 256 and kept.tb

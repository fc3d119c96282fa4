import asyncio
import threading
import time

import numpy as np

from ncmviz.errors import InputError
from ncmviz.state.jobs import Activity, Job
from ncmviz.state.results import ResultCache
from ncmviz.state.slot import ResultSlot


def play(scenario):
    async def main():
        slot = ResultSlot(Job(Activity()), ResultCache())

        async def rest():
            while slot.job.running:
                await asyncio.sleep(0.001)

        await scenario(slot, rest)
        slot.clear()

    asyncio.run(main())


def endless(progress):
    while True:
        progress(0.5)
        time.sleep(0.001)


def test_a_result_is_found_again_by_its_key():
    async def scenario(slot, rest):
        computed, shown = [], []
        for key in (1, 2, 1):
            slot.run(key, lambda _, key=key: computed.append(key) or 10 * key, shown.append)
            await rest()
        assert (computed, shown, slot.result, slot.stale) == ([1, 2], [10, 20, 10], 10, False)

    play(scenario)


def test_an_old_result_goes_stale_when_the_new_one_is_stopped_or_refused():
    def refuse(progress):
        raise InputError("Too large.")

    async def scenario(slot, rest):
        slot.run(1, lambda _: "old", id)
        await rest()
        slot.run(2, endless, id)
        slot.job.stop()
        assert (slot.stale, slot.result) == (True, None)
        slot.run(2, endless, id)
        assert slot.job.stopped
        slot.run(1, endless, id)
        assert (slot.stale, slot.result, slot.job.stopped) == (False, "old", False)
        slot.run(3, refuse, id)
        await rest()
        assert (slot.stale, slot.result, slot.job.problem) == (True, None, "Too large.")

    play(scenario)


def test_only_what_the_user_started_goes_on_in_a_hidden_view():
    async def scenario(slot, rest):
        for asked in (False, True):
            slot.run(1, endless, id, asked=asked)
            slot.leave()
            assert slot.job.running == asked

    play(scenario)


def test_a_slider_is_followed_by_the_first_and_the_last_request():
    async def scenario(slot, rest):
        shown = []
        for tau in range(1, 9):
            slot.run(tau, lambda _, tau=tau: tau, shown.append, subject="one tree")
        await rest()
        assert shown == [1, 8]

    play(scenario)


def test_restarts_behind_a_slow_step_hold_no_threads():
    async def scenario(slot, rest):
        started, release, ran = threading.Event(), threading.Event(), []
        slot.run(None, lambda _: started.set() or release.wait(), id)
        started.wait()
        threads = threading.active_count()
        for number in range(70):
            slot.run(None, lambda _, number=number: ran.append(number), id)
        after = threading.active_count()
        release.set()
        await rest()
        assert (ran, after) == ([69], threads)

    play(scenario)


def test_the_cache_drops_the_least_recently_used_to_stay_within_its_bytes():
    cache = ResultCache(budget=2_500_000)
    for key in "abac":
        cache.fetch(key, lambda: np.zeros(125_000))
    cache.put("too large", np.zeros(1_000_000))
    assert [key for key in ("a", "b", "c", "too large") if cache.get(key) is not None] == ["a", "c"]
    assert 2_000_000 < cache.bytes < 2_001_000

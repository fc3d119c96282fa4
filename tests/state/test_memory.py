import asyncio

import pytest

from ncmviz.state import memory
from ncmviz.state.jobs import Activity


def test_memory_is_trimmed_only_once_all_work_has_paused(monkeypatch):
    activity, trimmed = Activity(), []
    monkeypatch.setattr(memory, "_trim", lambda _: trimmed.append(activity.running))
    monkeypatch.setattr(memory, "_PAUSE_SECONDS", 0)
    memory.tidy_when_idle(activity)

    async def work(*counts):
        for count in counts:
            activity.running = count
        await asyncio.sleep(0.01)

    asyncio.run(work(1, 0, 2, 1))
    assert trimmed == []
    asyncio.run(work(0))
    assert trimmed == [0]


@pytest.mark.parametrize(("is_own_kernel", "freezes"), [(True, 1), (False, 0)])
def test_libraries_are_frozen_once_and_only_in_a_kernel_of_the_apps_own(
    monkeypatch, is_own_kernel, freezes
):
    activity, frozen = Activity(), []
    monkeypatch.setattr(memory.gc, "freeze", lambda: frozen.append(True))
    monkeypatch.delenv("VOILA_KERNEL_ID", raising=False)
    if is_own_kernel:
        monkeypatch.setenv("VOILA_KERNEL_ID", "1")
    monkeypatch.setattr(memory, "_PAUSE_SECONDS", 0)
    memory.tidy_when_idle(activity)

    async def pause_twice():
        for count in (1, 0, 1, 0):
            activity.running = count
            await asyncio.sleep(0.01)

    asyncio.run(pause_twice())
    assert len(frozen) == freezes

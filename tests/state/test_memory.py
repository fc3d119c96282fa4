import asyncio

from ncmviz.state import memory
from ncmviz.state.jobs import Activity


def test_memory_is_trimmed_only_once_all_work_has_paused(monkeypatch):
    activity, trimmed = Activity(), []
    monkeypatch.setattr(memory, "_trim", lambda _: trimmed.append(activity.running))
    monkeypatch.setattr(memory, "_PAUSE_SECONDS", 0)
    memory.trim_when_idle(activity)

    async def work(*counts):
        for count in counts:
            activity.running = count
        await asyncio.sleep(0.01)

    asyncio.run(work(1, 0, 2, 1))
    assert trimmed == []
    asyncio.run(work(0))
    assert trimmed == [0]

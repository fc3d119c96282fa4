import asyncio
import threading

from ncmviz.errors import InputError
from ncmviz.state.jobs import Activity, Job


def run(scenario):
    """Play a scenario on a job, and give the job once it is at rest."""

    async def play():
        activity = Activity()
        job = Job(activity)
        scenario(job)
        while activity.running:
            await asyncio.sleep(0.001)
        await asyncio.sleep(0.01)
        return job

    return asyncio.run(play())


def test_a_stale_result_is_dropped_and_results_arrive_on_the_loop():
    seen, started, release = [], threading.Event(), threading.Event()

    def note(result):
        seen.append((result, threading.current_thread() is threading.main_thread()))

    def scenario(job):
        def slow(progress):
            started.set()
            release.wait()
            job.post(note, "old, in part")
            return "old"

        job.start(slow, note)
        started.wait()
        job.start(lambda progress: "new", note)
        release.set()

    run(scenario)
    assert seen == [("new", True)]


def test_cancelling_stops_the_work_at_its_next_report():
    started, stopped, results = threading.Event(), threading.Event(), []

    def endless(progress):
        started.set()
        try:
            while True:
                progress(0.5)
        finally:
            stopped.set()

    def scenario(job):
        job.start(endless, results.append)
        started.wait()
        job.cancel()
        stopped.wait()

    assert not run(scenario).running
    assert results == []


def test_bad_input_and_faults_become_messages(caplog):
    def refuse(progress):
        raise InputError("Too few species.")

    assert run(lambda job: job.start(refuse, print)).problem == "Too few species."
    assert not caplog.records
    assert "ZeroDivisionError" in run(lambda job: job.start(lambda _: 1 / 0, print)).problem
    assert caplog.records[0].exc_info

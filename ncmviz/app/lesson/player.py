"""Runs one lesson beside the live controls: sets each step's scene, and checks the student."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ncmviz.app.lesson import card as lesson_card
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.figures.layout.place import lay_out
from ncmviz.formats.workspace.file import Workspace
from ncmviz.lessons import game
from ncmviz.lessons.fields import located
from ncmviz.lessons.format import Question, Round, Task
from ncmviz.lessons.script import Outcome, Page, Script
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.state.workspace import KEPT_FIELDS

_SET_FIELDS = (*KEPT_FIELDS, "lab")
_PEAK = "No single edit helps from here. Try a worse one first."


@dataclass(frozen=True)
class Position:
    """Where the student is in a lesson, with all that the card says there."""

    script: Script
    index: int
    page: Page | None = None
    """None after the last step."""
    chosen: int | None = None
    outcome: Outcome | None = None
    standing: game.Standing | None = None

    @property
    def ask(self) -> Question | Task | Round | None:
        return self.script.steps[self.index].ask if self.page else None

    @property
    def scene(self) -> Scene:
        """What the lesson puts on screen here."""
        if self.page is None:
            return self.script.ends[-1]
        return (self.script.starts if self.chosen is None else self.script.ends)[self.index]

    def judging(self, scene: Scene, progress: Progress) -> Position:
        """This position, with the verdict on the student's scene."""
        script, index, ask = self.script, self.index, self.ask
        if isinstance(ask, Task):
            return replace(self, outcome=script.attempt(index, scene, progress))
        if not isinstance(ask, Round):
            return self
        opening = script.facts(index, self.scene, progress)
        with located(f"{script.steps[index].place}, beat"):
            now = game.standing(ask.criterion, opening, scene)
        played = game.as_played(opening, scene)
        outcome = Outcome(script.explanation(index, played)) if now.is_won else None
        return replace(self, standing=now, outcome=outcome)


def position_at(script: Script, index: int, chosen: int | None, progress: Progress) -> Position:
    """Work out a step's words, and its answer once a choice is made. Call it in a job."""
    if index >= len(script.steps):
        return Position(script, len(script.steps))
    page = script.page(index, progress)
    if chosen is not None and chosen < len(page.choices):
        return Position(script, index, page, chosen, script.answer(index, progress))
    position = Position(script, index, page)
    return position.judging(position.scene, progress)


def resumed(position: Position, stored: Scene) -> Scene:
    """Stored work, with the lesson's own data if it holds the same, so that tasks count."""
    own = position.scene
    first, second = stored.data.genes, own.data.genes
    is_same = first.topologies == second.topologies and np.allclose(first.weights, second.weights)
    if not is_same:
        return stored
    return replace(
        stored, data=own.data, second=own.second, individuals=own.individuals, lab=own.lab
    )


class LessonSlot(Protocol):
    """What a player asks of the lessons' place in the app."""

    state: State
    before: Workspace | None

    @property
    def following(self) -> tuple[str, str] | None: ...
    def start(self, name: str, job: Job) -> None: ...
    def note(self, index: int, chosen: int | None) -> None: ...
    def close(self) -> None: ...
    def go_back(self) -> None: ...


class Player:
    def __init__(self, lessons: LessonSlot) -> None:
        self._lessons, self._state = lessons, lessons.state
        self._turning, self._judging = self._state.new_job(), self._state.new_job()
        self._card = HtmlView(on_action=self._act)
        self.widgets = (self._card, JobBar(self._turning), JobBar(self._judging))
        self._position: Position | None = None
        self._moves, self._helped = 0, False
        self._network: Network | None = None
        self._state.watch(_SET_FIELDS, self._follow)

    def begin(self, position: Position, scene: Scene) -> None:
        self._turning.cancel()
        self._arrive(position, scene)

    def stop(self) -> None:
        self._position = None
        self._turning.cancel()
        self._judging.cancel()

    def _arrive(self, position: Position, scene: Scene | None) -> None:
        self._judging.cancel()
        self._position = None
        if scene:
            if scene.network.species != self._state.scene.network.species:
                # Or the editor would keep the order of the species from whatever was open before.
                self._state.layouts[scene.network] = lay_out(scene.network)
            self._put(scene)
            ranking = self._state.ranking
            if _wants_proof(position) and not (ranking and ranking.kind == "all"):
                self._state.ranker.find_best()
        self._position, self._network = position, self._state.scene.network
        self._moves, self._helped = 0, False
        self._lessons.note(position.index, position.chosen)
        self._follow(self._state.scene)

    def _put(self, scene: Scene) -> None:
        fields = {name: getattr(scene, name) for name in _SET_FIELDS}
        # A new object, so that the lab returns to this preset even if it was the last one given.
        self._state.update(**fields | {"edge": None, "lab": scene.lab and replace(scene.lab)})

    def _follow(self, scene: Scene) -> None:
        if not (position := self._position):
            return
        self._moves += scene.network != self._network
        self._network = scene.network
        self._helped |= scene.view in game.REVEALING_VIEWS and not position.outcome
        if isinstance(position.ask, Task | Round):
            self._judging.start(
                lambda progress: position.judging(scene, progress), self._show, label="Checking"
            )
        else:
            self._show(position)

    def _show(self, position: Position) -> None:
        self._position, page, outcome = position, position.page, position.outcome
        if page is None:
            body = lesson_card.ending(
                self._lessons.following, had_work=self._lessons.before is not None
            )
        elif isinstance(position.ask, Question):
            body = lesson_card.question(page, position.chosen, outcome)
        elif isinstance(position.ask, Task):
            body = lesson_card.task(page, outcome)
        elif now := position.standing:
            body = lesson_card.game(page, now, outcome, moves=self._moves, helped=self._helped)
        else:
            body = lesson_card.reading(page)
        if page and self._state.scene.data.genes is not position.scene.data.genes:
            body = lesson_card.OTHER_DATA + body
        script = position.script
        is_done = position.ask is None or outcome is not None
        self._card.html = lesson_card.card(
            script.title, position.index, len(script.steps), body, is_done=is_done
        )

    def _act(self, action: str, value: str) -> None:
        if not (position := self._position):
            return
        if action == "close":
            self._lessons.close()
        elif action == "return":
            self._lessons.go_back()
        elif action in ("back", "again", "next"):
            if value.isdigit():
                self._turn(position.script, int(value), None)
            else:
                self._lessons.start(value, self._turning)
        elif action == "choose":
            if isinstance(position.ask, Question) and position.outcome is None:
                self._turn(position.script, position.index, int(value))
        elif isinstance(position.ask, Round):
            self._help(position, position.ask, is_hint=action == "hint")
        elif isinstance(position.ask, Task):
            self._put(position.script.ends[position.index])

    def _turn(self, script: Script, index: int, chosen: int | None) -> None:
        self._turning.start(
            lambda progress: position_at(script, index, chosen, progress),
            lambda position: self._arrive(position, position.scene if position.page else None),
            label="Working it out",
        )

    def _help(self, position: Position, ask: Round, *, is_hint: bool) -> None:
        scene, now = self._state.scene, position.standing

        def work(progress: Progress) -> Network | None:
            opening = position.script.facts(position.index, position.scene, progress)
            if is_hint:
                return game.best_move(ask.criterion, game.as_played(opening, scene))
            return opening.about(f"{ask.criterion.upper()} best").scene.network

        def done(network: Network | None) -> None:
            if self._state.scene.network is not scene.network:
                return  # The player has moved on meanwhile.
            self._helped = True
            if network:
                self._state.update(network=network)
                self._moves *= is_hint
            elif now:
                self._show(replace(position, standing=replace(now, note=_PEAK)))

        # A network that breaks a rule has no best move, and the card already says why.
        if not is_hint or (now and now.score is not None):
            self._turning.start(work, done, label="Thinking")


def _wants_proof(position: Position) -> bool:
    if position.page is None:
        return False
    step = position.script.steps[position.index]
    return (step.setting if position.chosen is None else step.then).find_best

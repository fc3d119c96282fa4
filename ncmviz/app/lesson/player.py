"""Runs one lesson beside the live controls: sets each step's scene, and checks the student."""

from dataclasses import replace
from typing import Protocol

from ncmviz.app.lesson import card as lesson_card
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.errors import InputError
from ncmviz.figures.layout.place import lay_out
from ncmviz.formats.workspace.file import Workspace
from ncmviz.lessons import game
from ncmviz.lessons.answers import answer_file
from ncmviz.lessons.checking import dead_ends
from ncmviz.lessons.format import Question, Round, Task
from ncmviz.lessons.place import LONGEST_NAME, Place
from ncmviz.lessons.position import Position, position_at
from ncmviz.lessons.script import Script
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.state.workspace import KEPT_FIELDS

_PEAK = "No single edit helps from here. Try a worse one first."


class LessonSlot(Protocol):
    """What a player asks of the lessons' place in the app."""

    state: State
    before: Workspace | None

    @property
    def following(self) -> tuple[str, str] | None: ...
    def start(self, name: str, job: Job) -> None: ...
    def note(self, place: Place) -> None: ...
    def arrange(self) -> None: ...
    def close(self) -> None: ...
    def go_back(self) -> None: ...


class Player:
    def __init__(self, lessons: LessonSlot) -> None:
        self._lessons, self._state = lessons, lessons.state
        self._turning, self._judging, self._checking = (self._state.new_job() for _ in range(3))
        self._card, self.board = lesson_card.CardView(on_action=self._act), HtmlView()
        self.widgets = (self._card, *map(JobBar, (self._turning, self._judging, self._checking)))
        self._position: Position | None = None
        self._network: Network | None = None
        self._downloaded: object = None
        self._state.watch(KEPT_FIELDS, self._follow)

    def begin(self, position: Position, scene: Scene, *, check: bool) -> None:
        """With `check`, the whole lesson is played through meanwhile, and any dead end is told."""
        self.stop()
        self._arrive(position, scene)
        if check:
            self._checking.start(
                lambda progress: dead_ends(position.script, progress),
                self._report,
                label="Checking the lesson",
            )

    def stop(self) -> None:
        self._position, self.board.html = None, ""
        for job in (self._turning, self._judging, self._checking):
            job.cancel()

    def _report(self, faults: list[str]) -> None:
        if faults:
            raise InputError(" ".join(["This lesson would strand a student.", *faults]))

    def _arrive(self, position: Position, scene: Scene | None) -> None:
        self._judging.cancel()
        self._position = None
        if scene:
            if scene.network.species != self._state.scene.network.species:
                # Or the editor would keep the order of the species from whatever was open before.
                self._state.layouts[scene.network] = lay_out(scene.network)
            self._put(scene)
            if position.place.reply is None and self._state.previous:
                # The scores would show their change from the step before, which nobody made.
                self._state.previous = None
                self._state.announce("network")
            ranking = self._state.ranking
            if position.wants_proof and not (ranking and ranking.kind == "all"):
                self._state.ranker.find_best()
        self._position, self._network = position, self._state.scene.network
        self._lessons.note(position.place)
        if position.place.student:
            self._card.keep(position.place.sheet, position.place.answers)
        self._follow(self._state.scene)

    def _put(self, scene: Scene) -> None:
        self._state.update(**scene.settings, data=scene.data, edge=None)

    def _follow(self, scene: Scene) -> None:
        if not (position := self._position):
            return
        is_edit, self._network = scene.network != self._network, scene.network
        if isinstance(position.ask, Round):
            has_peeked = scene.view in game.REVEALING_VIEWS and not position.outcome
            position = self._count(position, position.place.edits + is_edit, helped=has_peeked)
        own, start = position.scene, position.script.starts[position.index]
        is_own_data = scene.data.genes in (own.data.genes, start.data.genes)
        self._state.update(hidden=own.hidden if is_own_data else frozenset())
        self.board.show(position.board if is_own_data and scene.view == own.view else None)
        self._lessons.arrange()
        if isinstance(position.ask, Task | Round):
            self._judging.start(
                lambda progress: position.judging(scene, progress), self._show, label="Checking"
            )
        else:
            self._show(position)

    def _count(self, position: Position, edits: int, *, helped: bool) -> Position:
        """Help stays on record for as long as the lesson is open, whatever is undone."""
        place = position.place
        rounds = place.helped | {place.step} if helped else place.helped
        self._position = replace(position, place=replace(place, edits=edits, helped=rounds))
        self._lessons.note(self._position.place)
        return self._position

    def _show(self, position: Position) -> None:
        self._position, lessons = position, self._lessons
        had_work = lessons.before is not None
        self._card.html = lesson_card.card(position, self._state.scene, lessons.following, had_work)

    def _act(self, action: str, value: str) -> None:
        if not (position := self._position):
            return
        script, place, ask = position.script, position.place, position.ask
        match action:
            case "close" | "return" if self._has_unsaved_answers(position) and not value:
                self._card.html = lesson_card.leaving(position, action)
            case "close":
                self._lessons.close()
            case "return":
                self._lessons.go_back()
            case "stay":
                self._show(position)
            case "download":
                self._card.download(*answer_file(script, place.answers))
                self._downloaded = place.student, place.answers
            case "name":
                self._sign(script, place, " ".join(value.split()))
            case "back" | "next" if value.isdigit():
                self._turn(script, place.at(int(value)))
            case "next":
                self._lessons.start(value, self._turning)
            case "again":
                self._turn(script, replace(place, reply=None, edits=0))
            case "choose" | "reply" if isinstance(ask, Question) and position.outcome is None:
                if ask.takes == "network":
                    value = str(self._state.scene.network.topology())
                reply = list(ask.choices)[int(value)] if ask.choices else value.strip()
                self._turn(script, place.answering(reply))
            case "hint" | "solve" if isinstance(ask, Round):
                self._help(position, ask, is_hint=action == "hint")
            case "solve" if isinstance(ask, Task):
                self._put(script.ends[position.index])

    def _has_unsaved_answers(self, position: Position) -> bool:
        place = position.place
        is_new = self._downloaded != (place.student, place.answers)
        return position.script.lesson.is_homework and bool(place.answers) and is_new

    def _sign(self, script: Script, place: Place, student: str) -> None:
        def work(progress: Progress) -> Position:
            if not 0 < len(student) <= LONGEST_NAME:
                raise InputError(f"Enter your name, in at most {LONGEST_NAME} characters.")
            return position_at(script.for_student(student, progress), own.at(1), progress)

        own = replace(place, student=student, helped=frozenset())
        own = replace(own, answers=self._card.answers_on(own.sheet))
        self._turning.start(work, self._turned, label="Making your data")

    def _turn(self, script: Script, place: Place) -> None:
        self._turning.start(
            lambda progress: position_at(script, place, progress),
            self._turned,
            label="Working it out",
        )

    def _turned(self, position: Position) -> None:
        self._arrive(position, None if position.is_closing else position.scene)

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
            helped = self._count(position, position.place.edits * is_hint, helped=True)
            if network:
                if not is_hint:
                    self._network = network  # Giving up is no edit.
                self._state.update(network=network)
            elif now:
                self._show(replace(helped, standing=replace(now, note=_PEAK)))

        # A network that breaks a rule has no best move, and the card already says why.
        if not is_hint or (now and now.score is not None):
            self._turning.start(work, done, label="Thinking")

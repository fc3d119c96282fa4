"""A place in a lesson, with all that the screen says there. Work these out in a job."""

from dataclasses import dataclass, replace

import numpy as np

from ncmviz.errors import InputError
from ncmviz.formats.networks import parse_network
from ncmviz.lessons import game
from ncmviz.lessons.answers import Mark, marks
from ncmviz.lessons.fields import LessonError, located
from ncmviz.lessons.format import WORKED_BY_HAND, Question, Round, Task
from ncmviz.lessons.place import Place
from ncmviz.lessons.script import Outcome, Page, Script
from ncmviz.markup import Markup, tag
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.view_options import options_of

_BESIDE_THE_CARD = frozenset({"editor", "newick", "scores", "tau"})
_UNSIGNED = tag("p", "Your own gene trees will appear here, once you have entered your name.")
_LOOKING_AROUND = {"view", "view_options"}


@dataclass(frozen=True)
class Position:
    script: Script
    place: Place
    page: Page | None = None
    """None on the opening and closing pages."""
    ask: Question | Task | Round | None = None
    board: Markup | None = None
    outcome: Outcome | None = None
    solution: str = ""
    """Once the question is answered."""
    hint: Markup | None = None
    standing: game.Standing | None = None
    marks: tuple[Mark, ...] = ()
    """On the closing page."""

    @property
    def index(self) -> int:
        return min(max(self.place.step, 1), len(self.script.steps)) - 1

    @property
    def is_closing(self) -> bool:
        return self.place.step > len(self.script.steps)

    @property
    def is_revealed(self) -> bool:
        return self.is_closing or self.place.reply is not None

    @property
    def scene(self) -> Scene:
        """What the lesson puts on screen here."""
        start, end = self.script.starts[self.index], self.script.ends[self.index]
        if self.page is None:
            if not self.is_closing:
                return replace(start, hidden=start.hidden | _BESIDE_THE_CARD)
            return replace(end, hidden=_BESIDE_THE_CARD if self.script.recap else frozenset())
        if self.place.reply is None:
            return start
        scene = replace(end, hidden=end.hidden - {"results"})
        if isinstance(self.ask, Question) and self.ask.takes == "network":
            network = parse_network(self.place.reply)
            if end.network is start.network and network.species == end.network.species:
                return replace(scene, network=network)
        return scene

    @property
    def wants_proof(self) -> bool:
        step = self.script.steps[self.index]
        return self.page is not None and (step.then if self.is_revealed else step.setting).find_best

    def has_strayed(self, scene: Scene) -> bool:
        """Whether the student has changed what the step's words describe."""
        changed = scene.changes_from(self.scene)
        if "genes" not in changed and scene.open_gene_tree == self.scene.open_gene_tree:
            changed.discard("gene_tree")
        asked = set(self.ask.solved_by) if isinstance(self.ask, Task) else set()
        described = {*WORKED_BY_HAND, *options_of("heterotachy")} - (_LOOKING_AROUND - asked)
        return bool(changed & described)

    def judging(self, scene: Scene, progress: Progress) -> Position:
        """This position, with the verdict on the student's scene."""
        script, index, ask = self.script, self.index, self.ask
        if isinstance(ask, Task):
            try:
                return replace(self, outcome=script.attempt(index, scene, progress))
            except InputError:
                # A goal that cannot be worked out on this screen is not met.
                return replace(self, outcome=None)
        if not isinstance(ask, Round):
            return self
        opening = script.facts(index, self.scene, progress)
        with located(f"{script.steps[index].place}, beat"):
            now = game.standing(ask.criterion, opening, scene)
        played = game.as_played(opening, scene)
        outcome = Outcome(script.explanation(index, played)) if now.is_won else None
        return replace(self, standing=now, outcome=outcome)

    def resumed(self, stored: Scene) -> Scene:
        """Stored work, with the lesson's own data if it holds the same, so that tasks count."""
        own = self.scene
        first, second = stored.data.genes, own.data.genes
        if first.topologies != second.topologies or not np.allclose(first.weights, second.weights):
            return stored
        # A workspace of version 1 holds no second network, sample or options.
        second_network = stored.second or (own.second if stored.network == own.network else None)
        sample = stored.individuals or own.individuals
        options = {**own.view_options, **stored.view_options}
        return replace(
            stored, data=own.data, second=second_network, individuals=sample, view_options=options
        )


def position_at(script: Script, place: Place, progress: Progress) -> Position:
    """A reply that is not of the kind asked for raises `InputError`."""
    count, lesson = len(script.steps), script.lesson
    if place.step > count:
        closing = replace(place, step=count + 1, reply=None)
        board = _step(script, place.at(count), progress).board
        earned = tuple(marks(script, place.answers, progress))
        return Position(script, closing, board=board, marks=earned)
    if place.step == 0 or (lesson.is_homework and not place.student):
        if lesson.is_homework or lesson.objectives:
            board = _UNSIGNED if lesson.is_homework else _step(script, place.at(1), progress).board
            return Position(script, place.at(0), board=board)
        place = place.at(1)
    return _step(script, place, progress)


def _step(script: Script, place: Place, progress: Progress) -> Position:
    index = place.step - 1
    ask = script.steps[index].ask
    reply = place.reply if isinstance(ask, Question) else None
    try:
        position = Position(
            script,
            replace(place, reply=reply),
            script.page(index, progress),
            ask,
            script.board(index, progress, answered=reply is not None),
            hint=script.hint(index, progress) if isinstance(ask, Task) else None,
        )
        if reply is None:
            return position.judging(position.scene, progress)
        outcome = script.answer(index, reply, progress)
        return replace(position, outcome=outcome, solution=script.solution(index, progress))
    except LessonError as error:
        # The student can still go on to the next step.
        page = Page(tag("p", f"This step has a fault, which its author can correct. {error}"))
        return Position(script, replace(place, reply=None), page)

"""Marks a folder of students' answer files."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from ncmviz.errors import InputError
from ncmviz.lessons.answers import Mark, data_digest, lesson_digest, marks, parse_answer_file
from ncmviz.lessons.catalog import lesson_source
from ncmviz.lessons.data import student_key
from ncmviz.lessons.script import Script
from ncmviz.progress import Progress, nth_part, silent
from ncmviz.tabular import Cell, Columns, Tabular
from ncmviz.text import counted

_LARGEST_FILE = 2_000_000


@dataclass(frozen=True)
class Submission:
    file: str
    student: str = ""
    marks: tuple[Mark, ...] | None = None
    """None if the file could not be marked."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grades(Tabular):
    """A row for each file: the student, the points, and each first answer."""

    title: str
    questions: tuple[Mark, ...]
    """The marks of a student who answered nothing."""
    submissions: tuple[Submission, ...]

    def headline(self) -> str:
        marked = sum(row.marks is not None for row in self.submissions)
        noted = sum(bool(row.notes) for row in self.submissions)
        files = counted(len(self.submissions), "file")
        return f"{self.title}: marked {marked:,} of {files}, {noted:,} with a note"

    def columns(self) -> Columns:
        rows = list(map(self._row, self.submissions))
        return {name: [row[name] for row in rows] for name in rows[0]}

    def _row(self, submission: Submission) -> dict[str, Cell]:
        given = submission.marks or self.questions
        totals = {
            "points": sum(mark.earned or 0 for mark in given),
            "to mark": sum(mark.points for mark in given if mark.earned is None),
            "out of": sum(mark.points for mark in given),
        }
        cells: dict[str, Cell] = {name: _plain(total) for name, total in totals.items()}
        for mark in given:
            cells[f"step {mark.step} answer"] = mark.reply
            cells[f"step {mark.step} points"] = _plain(mark.earned)
        about = {"student": submission.student, "file": submission.file}
        blank = dict.fromkeys(cells) if submission.marks is None else {}
        return {**about, **cells, **blank, "notes": " ".join(submission.notes)}


def grade(
    lesson: str | os.PathLike[str], folder: str | os.PathLike[str], *, progress: Progress = silent
) -> Grades:
    """Mark students' answers, working out the right ones again on each student's own data.

    Args:
        lesson: The lesson file that was handed out, or the name of a built-in lesson.
        folder: Holds the files from Download answers, at any depth. Any other file gets a row
            that says why it was not marked.
        progress: Called with the fraction done.

    Returns:
        The table. Free text earns nothing in it: its points are under "to mark".
    """
    script, top = Script(lesson_source(lesson)), Path(folder).expanduser()
    if not top.is_dir():
        raise InputError(f"{str(folder)!r} is not a folder. Put the students' files in one.")
    names = (path.relative_to(top) for path in top.rglob("*") if path.is_file())
    files = sorted(name for name in names if not any(p.startswith(".") for p in name.parts))
    if not files:
        raise InputError(f"There are no files in {str(folder)!r}.")
    rows = [
        _marked(script, top, name, nth_part(progress, done, len(files)))
        for done, name in enumerate(files)
    ]
    counts = Counter(student_key(row.student) for row in rows if row.marks is not None)
    for place, row in enumerate(rows):
        if (count := counts[student_key(row.student)]) > 1 and row.marks is not None:
            rows[place] = replace(row, notes=(*row.notes, f"{count} files have this name."))
    return Grades(script.title, tuple(marks(script, {}, silent)), tuple(rows))


def _marked(script: Script, folder: Path, name: Path, progress: Progress) -> Submission:
    progress(0)
    row = Submission(name.as_posix())
    try:
        with (folder / name).open("rb") as file:
            handed_in = parse_answer_file(file.read(_LARGEST_FILE))
        row = replace(row, student=handed_in.student)
        is_same_text = handed_in.lesson_digest == lesson_digest(script)
        if handed_in.title != script.title:
            raise InputError(f"It answers another lesson, {handed_in.title!r}.")
        own = script.for_student(handed_in.student, progress)
        if handed_in.data_digest != data_digest(own):
            raise InputError(
                "The student saw other simulated loci. Grade with the lesson file and the release "
                "of ncmviz that they used."
            )
    except (InputError, OSError) as error:
        return replace(row, notes=(f"Not marked. {error}",))
    found = marks(own, handed_in.answers, progress)
    notes = [] if is_same_text else ["The student's copy of the lesson differs from this one."]
    notes += [mark.problem for mark in found if mark.problem]
    return replace(row, marks=tuple(found), notes=tuple(notes))


def _plain(points: float | None) -> Cell:
    return int(points) if points is not None and points == int(points) else points

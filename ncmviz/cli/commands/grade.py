"""`ncmviz grade`: mark students' answers to a lesson."""

import sys
from argparse import ArgumentParser, Namespace

from ncmviz.cli.progress_bar import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", metavar="LESSON", help="the lesson's file, or a built-in lesson's name")
    add("folder", metavar="FOLDER", help="the files that the students downloaded")
    add("-o", "--output", metavar="FILE", help="write the CSV here, instead of printing it")


def run(arguments: Namespace) -> None:
    from ncmviz.exports.csv_text import columns_csv
    from ncmviz.formats.replace_file import replace_file
    from ncmviz.lessons.grading import grade

    with progress_bar("Marking") as progress:
        grades = grade(arguments.lesson, arguments.folder, progress=progress)
    table = columns_csv(grades.columns())
    if arguments.output:
        # The mark lets a spreadsheet know that students' names are in UTF-8.
        replace_file(arguments.output, table.encode("utf-8-sig", errors="replace"))
    else:
        print(table, end="")
    print(grades.headline(), file=sys.stderr)

"""Random commands and hand edits on a made-up class: `python -m campaigns.classroom [--terms N] [--seed S]`.

After each command every hand edit must still be there, no mark may be lost or wrong, no answer key may be marked, and
no total or member of staff may count as a student or as data. A plain run must also succeed, so that refusing
everything does not pass. Only the command line is driven, and the files are read here with the standard library.
"""

import argparse
import contextlib
import csv
import io
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from symgd.cli.main import main as symgd
from symgd.core.workers import inline
from symgd.grading import load

SCRIPT = """from symgd.grading import Number, exercise

@exercise("Week {week}")
def week(draw):
    yield Number(f"What is {{draw.integer(2, 99)}} to the power 0, times {week}?", {week}, points=1.5)
    yield Number("What is two plus two?", 4, points={points})
"""
STUDENTS = ["ada@example.edu", "zoë@example.edu", "con", "00123"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
OUTPUTS = ["--csv", "marks.csv", "--feedback", "feedback"]
BOOK = Path("marks.csv")


class Fault(Exception):
    pass


class Term:
    """One class, in the working folder, with what its files ought to hold."""

    def __init__(self, seed: int) -> None:
        self.random, self.log = random.Random(seed), []
        self.points = 2
        self.answers: dict[str, list[str]] = {}
        self.scores: dict[str, float | None] = {}
        self.cells: dict[tuple[str, str], str] = {}
        self.files: dict[Path, bytes] = {}
        self.encoding = "utf-8-sig"
        for week in (1, 2):
            Path(f"week{week}.py").write_text(SCRIPT.format(week=week, points=2))
            Path(f"in{week}").mkdir()
        Path("roster.csv").write_text("\n".join(["Student ID", *STUDENTS]), "utf-8")
        Path("in2/ada.md").write_text(load("week2.py").sheet(STUDENTS[0], ["0", "0"]), "utf-8")
        Path("scan.pdf").write_bytes(b"%PDF")
        self.hand_in()
        self.grade_all()

    def run(self, *arguments: str) -> int:
        self.log.append(" ".join(["symgd", *arguments]))
        output = io.TextIOWrapper(io.BytesIO(), write_through=True)
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
            try:
                symgd(arguments)
            except SystemExit as ending:
                status = ending.code
        self.printed = output.buffer.getvalue()
        self.encoding = "utf-8-sig" if BOOK.read_bytes().startswith(b"\xef\xbb\xbf") else self.encoding
        return status

    def rows(self) -> dict[str, dict[str, str]]:
        text = BOOK.read_text(self.encoding)
        rows = csv.DictReader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count))
        return {row["student"].lstrip("0") or row["file"]: row for row in rows}

    def check(self) -> None:
        rows = self.rows()
        for (student, column), value in self.cells.items():
            if rows.get(student.lstrip("0"), {}).get(column) != value:
                raise Fault("an edit in the gradebook was lost")
        for student, score in self.scores.items():
            cell = rows.get(student.lstrip("0"), {}).get("score", "lost").replace(",", ".")
            if (student, "score") not in self.cells and cell != ("" if score is None else f"{score:g}"):
                raise Fault("a mark was lost or is wrong")
        if {row["student"].lstrip("0") for row in rows.values()} - {"", *(name.lstrip("0") for name in STUDENTS)}:
            raise Fault("a total or a member of staff was taken for a student")
        for path, content in self.files.items():
            if path.read_bytes() != content:
                raise Fault("an edited or foreign file was replaced")

    def grade(self, students: list[str], *arguments: str) -> None:
        if self.run("grade", "week1.py", *arguments, *OUTPUTS):
            raise Fault("a plain run was refused")
        for student in students:
            first, second = self.answers[student]
            self.scores[student] = None if second == "4 +" else 1.5 * (first == "1") + self.points * (second == "4")

    # Commands.

    def grade_all(self) -> None:
        self.grade(list(self.answers), "in1", *self.random.choice([[], ["--roster", "roster.csv"]]))

    def grade_late(self) -> None:
        student = self.hand_in()
        self.grade(
            [student], f"in1/{STUDENTS.index(student)}.md", *self.random.choice([[], ["--roster", "roster.csv"]])
        )

    def grade_nothing(self) -> None:
        self.run("grade", "week1.py", "scan.pdf", "--roster", "roster.csv", *OUTPUTS)

    def grade_another_exercise(self) -> None:
        before = {path: path.read_bytes() for path in Path("feedback").iterdir()}
        self.run("grade", "week2.py", "in2", *self.random.choice([OUTPUTS, OUTPUTS[:2], OUTPUTS[2:]]))
        if any(path.read_bytes() != content for path, content in before.items()):
            raise Fault("another exercise's feedback was replaced")
        for path in set(Path("feedback").iterdir()) - set(before):
            path.unlink()

    def make_sheets(self) -> None:
        week, key = self.random.choice(["week1.py", "week2.py"]), self.random.choice([[], ["--solutions"]])
        titles = {path: path.read_text("utf-8").partition("\n")[0] for path in Path("sheets").glob("*")}
        self.run("sheet", week, "--roster", "roster.csv", "-o", "sheets", *key)
        if any(not path.read_text("utf-8").startswith(title) for path, title in titles.items()):
            raise Fault("another exercise's sheet was replaced")

    def grade_keys(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.run("sheet", "week1.py", "--student", STUDENTS[0], "--solutions", "-o", folder)
            next(Path(folder).iterdir()).rename(Path(folder, "homework.md"))
            self.run("grade", "week1.py", folder, "--feedback", folder)
            if any("Read as" in path.read_text("utf-8") for path in Path(folder).glob("*.txt")):
                raise Fault("an answer key was marked")

    def fit(self) -> None:
        rows = [[f"town {k}", 10 * k + self.random.randint(1, 9), self.random.randint(1, 999)] for k in range(8)]
        sums = [sum(row[k] for row in rows) for k in (1, 2)]
        label = self.random.choice(["Total", "TOTAL:", "Grand total", "Sum", "Summe", "Mean", "Average", ""])
        summary = [label, *(x / 8 if label in ("Mean", "Average") else x for x in sums)]
        place = self.random.choice([0, 8, self.random.randint(0, 8)] if label else [0, 8])
        fits = []
        for table in (rows, [*rows[:place], summary, *rows[place:]]):
            self.save(Path("data.csv"), [["town", "x", "y"], *table], "utf-8")
            is_refused = self.run("fit", "data.csv", "--target", "y", "--ignore", "town", "--json")
            fits.append(None if is_refused else json.loads(self.printed)["coefficients"])
        if not fits[0] or fits[0] != fits[1]:
            raise Fault("a total changed a fit")

    # What people do.

    def save(self, path: Path, rows: list[list[object]], encoding: str) -> None:
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=self.random.choice(",;\t")).writerows(rows)
        self.log.append(f"{path} is saved as {encoding}: {rows}")

    def export_roster(self) -> None:
        rows = [[f"Name {k}", student, "Student"] for k, student in enumerate(STUDENTS)]
        rows.append(["Tim", "tim", self.random.choice(["TA", "Instructor", "Non-editing teacher", "Reader"])])
        self.random.shuffle(rows)
        rows += self.random.choice([[], [["Total", len(rows), ""]], [["Test Student", "test", "Student"]]])
        header = ["Name", "Student ID", self.random.choice(["Role", "Roles", "Type"])]
        self.save(Path("roster.csv"), [header, *rows], self.random.choice(ENCODINGS))

    def hand_in(self) -> str:
        student = self.random.choice(STUDENTS)
        self.answers[student] = [self.random.choice(["1", "7"]), self.random.choice(["4", "5", "4 +"])]
        encoding = self.random.choice(ENCODINGS) if self.scores else "utf-8"
        Path(f"in1/{STUDENTS.index(student)}.md").write_text(
            load("week1.py").sheet(student, self.answers[student]), encoding
        )
        self.log.append(f"{student} hands in {self.answers[student]} as {encoding}")
        return student

    def change_points(self) -> None:
        self.points += 1
        Path("week1.py").write_text(SCRIPT.format(week=1, points=self.points))

    def edit_gradebook(self) -> None:
        rows, student, score = self.rows(), self.random.choice(sorted(self.scores)), str(self.random.randint(20, 99))
        settled = {"score": score, "status": "marked", "earned": score, "pending": "0", "q1": "0", "q2": score}
        edit = self.random.choice([{}, settled, {"score": score}, {"note": "see Zoë; ok"}, {"Tutor": "José, 2²"}])
        rows[student.lstrip("0")] |= edit
        self.cells |= {(student, column): value for column, value in edit.items()}
        separator, self.encoding = self.random.choice(
            [(",", "utf-8-sig"), (self.random.choice(",;\t"), self.random.choice(ENCODINGS))]
        )
        listed = self.random.sample(list(rows.values()), len(rows))
        for row in listed:  # As a spreadsheet does.
            row["student"] = row["student"].lstrip("0")
            for column in row.keys() & {"score", "max_score", "earned", "pending", "q1", "q2"}:
                row[column] = row[column].replace(*(".," if separator == ";" else ",."))
        with BOOK.open("w", newline="", encoding=self.encoding) as file:
            writer = csv.DictWriter(
                file, list(dict.fromkeys(key for row in listed for key in row)), delimiter=separator
            )
            writer.writeheader()
            writer.writerows(listed)
        self.log.append(f"the row of {student} gets {edit}, saved with {separator!r} as {self.encoding}")

    def edit_a_file(self) -> None:
        path = self.random.choice(sorted([*Path("feedback").iterdir(), *Path("sheets").glob("*")]))
        lines = path.read_bytes().splitlines(keepends=True)
        lines.insert(self.random.randint(1, len(lines)), b"See me about this.\n")
        path.write_bytes(self.files.setdefault(path, b"".join(lines)))
        self.log.append(f"{path} is edited")


STEPS = [
    *[Term.grade_all, Term.grade_late, Term.make_sheets, Term.edit_gradebook, Term.edit_a_file] * 2,
    *[Term.grade_nothing, Term.grade_another_exercise, Term.grade_keys, Term.hand_in, Term.change_points],
    *[Term.export_roster, Term.fit],
]


def run(terms: int, seed: int = 0, steps: int = 20) -> list[tuple[str, list[str]]]:
    """The first fault of each term that has one, with what led to it."""
    faults = []
    for number in range(seed, seed + terms):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), inline():
            term = Term(number)
            try:
                for step in term.random.choices(STEPS, k=steps):
                    step(term)
                    term.check()
            except Fault as fault:
                faults.append((str(fault), [f"seed {number}", *term.log]))
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    faults = run(options.terms, options.seed)
    print(f"{options.terms} terms of 20 steps, {len(faults)} with a fault")
    for kind, count in Counter(kind for kind, _ in faults).most_common():
        shortest = min((log for found, log in faults if found == kind), key=len)
        print(f"{count} times, {kind}:", *shortest, sep="\n  ")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()

from __future__ import annotations

import os

from . import _core, _json
from ._errors import RefusedError
from ._writer import write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, Literal, TypedDict

    from typing_extensions import Unpack

    from ._types import Json, OnEvent, OnQuestion, Path, Scalar, Source

    class JobOptions(TypedDict, total=False):
        password: str
        model: Mapping[str, Any]
        on_event: OnEvent
        on_question: OnQuestion

    class StoringOptions(JobOptions, total=False):
        output: Path
        source_options: Mapping[str, Any]

    class LookOptions(StoringOptions, total=False):
        theme: Path
        locale: str
        pdf: bool

    class FillingOptions(StoringOptions, total=False):
        plan: Path
        sheet: str
        data_start_row: int
        no_model: bool


PROGRAM = os.path.join(os.path.dirname(__file__), "xlmason")
_core.use_program(os.fsencode(PROGRAM))


class Tools(_core.Tools):
    """The tools of `xlmason help tools`, confined to one folder: `Tools(root)`.

    A file that has not changed is parsed once, however many calls read it.
    """

    __slots__ = ()

    def call(self, name: str, /, **arguments: Any) -> Any:
        """The tool's answer: a dictionary, or text from those that answer in text."""
        answer = self._call(name, _json.encode(arguments))
        try:
            return _json.decode(answer)
        except ValueError:
            return answer


def _as_files(source: Any, folder: str) -> list[Any]:
    """A job reads files, so each frame becomes a workbook, which keeps its types."""
    files = []
    for number, item in enumerate(source if isinstance(source, list | tuple) else [source], 1):
        if hasattr(item, "__arrow_c_stream__"):
            files.append(os.path.join(folder, f"frame-{number}.xlsx"))
            write(files[-1], item)
        else:
            files.append(item)
    return files


def _run(job: str, source: Source | None, options: Mapping[str, Any], **own: Any) -> Json:
    import tempfile

    arguments = _json.given({**options, **own})
    password = arguments.pop("password", None)
    on_event, on_question = arguments.pop("on_event", None), arguments.pop("on_question", None)
    questions: list[Json] = []

    def take_event(text: str) -> None:
        event = _json.decode(text)
        if event["event"] == "questions":
            questions[:] = event["questions"]
        if on_event:
            on_event(event)

    def answer(text: str) -> str:
        return _json.encode(on_question(_json.decode(text)))

    with tempfile.TemporaryDirectory(prefix="xlmason-") as folder:
        if source is not None:
            arguments["sources"] = _as_files(source, folder)
        try:
            done = _core.run_job(
                job, _json.encode(arguments), password, take_event, answer if on_question else None
            )
        except RefusedError as error:
            error.questions = questions
            error.args = ("\n- ".join([str(error), *(open["text"] for open in questions)]),)
            raise
    result: Json = _json.decode(done)
    return result


def _column_answers(kind: str, values: Mapping[str, Scalar] | None) -> list[Json]:
    return [
        {"answer": kind, "column": column, "text": "" if value is None else str(value)}
        for column, value in (values or {}).items()
    ]


def fill(
    template: Path,
    source: Source,
    *,
    yes: bool = False,
    map: Mapping[str, str | None] | None = None,
    set: Mapping[str, Scalar] | None = None,
    default: Mapping[str, Scalar] | None = None,
    accept: Iterable[str] = (),
    ready_only: bool = False,
    answers: Iterable[Mapping[str, Any]] = (),
    note: str | None = None,
    save_plan: Path | None = None,
    only_changes: bool = False,
    existing: Literal["keep", "replace"] | None = None,
    key: str | None = None,
    **options: Unpack[FillingOptions],
) -> Json:
    """Fills an upload template from files, URLs or data frames, as `xlmason fill` does.

    The arguments are that command's flags. It returns the job's "done" event, whose
    ["report"]["path"] is the stored file. If nothing is stored, RefusedError has the questions.
    """
    decided = [
        *_column_answers("field", map),
        *_column_answers("constant", set),
        *_column_answers("default", default),
        *([{"answer": "confirm"}] if yes else []),
        *({"answer": "accept", "text": code} for code in accept),
        *([{"answer": "ready_only"}] if ready_only else []),
        *answers,
    ]
    return _run(
        "fill",
        source,
        options,
        path=template,
        answers=decided,
        request=note,
        save_plan=save_plan,
        only_changes=only_changes,
        existing=existing,
        key=key,
    )


def fix(
    upload: Path,
    report: Path,
    source: Source | None = None,
    *,
    all: bool = False,
    answers: Iterable[Mapping[str, Any]] = (),
    note: str | None = None,
    **options: Unpack[FillingOptions],
) -> Json:
    """Mends the products that a marketplace rejected, as `xlmason fix` does."""
    return _run(
        "fix", source, options, path=upload, report=report, all=all, answers=answers, request=note
    )


def make(
    request: str | None = None,
    source: Source | None = None,
    *,
    spec: Path | None = None,
    save_spec: Path | None = None,
    **options: Unpack[LookOptions],
) -> Json:
    """Makes a workbook from a sentence, or without a model from a spec, as `xlmason make` does."""
    return _run("make", source, options, request=request, spec=spec, save_spec=save_spec)


def edit(
    path: Path, request: str, source: Source | None = None, **options: Unpack[LookOptions]
) -> Json:
    """Changes a workbook as a sentence says, as `xlmason edit` does."""
    return _run("edit", source, options, path=path, request=request)


def ask(path: Path, question: str, **options: Unpack[JobOptions]) -> Json:
    """Answers a question about a workbook, in the result's ["answer"], as `xlmason ask` does."""
    return _run("ask", None, options, path=path, request=question)

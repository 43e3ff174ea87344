"""Compiles a Python bot's files once, and runs it from that bytecode at each leg.

    python run_compiled.py --compile FILE... > BYTECODE
    ARENA_BYTECODE=BYTECODE python -P run_compiled.py SCRIPT [ARGUMENT...]

Both run in the bot's sandbox. Bytecode is kept with its whole source, and is used only for a file
of that path and that text. It imports nothing that a bot's own files could stand in for.
"""
# pathlib is slow to load.
# ruff: noqa: PTH100, PTH120, PTH123

import marshal
import os
import sys

VARIABLE = "ARENA_BYTECODE"


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _compile_all(names: list[str]) -> None:
    table = {}
    for path in map(os.path.abspath, names):
        try:
            source = _read(path)
            table[path] = source, marshal.dumps(compile(source, path, "exec", dont_inherit=True))
        except Exception:  # The bot will report it, if it ever imports that file.
            continue
    sys.stdout.buffer.write(marshal.dumps(table))


def _run() -> None:
    table = marshal.loads(_read(os.environ.pop(VARIABLE)))
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    usual = loader.source_to_code

    def source_to_code(self: object, data: bytes, path: str, *rest: object, **how: int) -> object:
        source, code = table.get(path, (None, b""))
        if source == data and how.get("_optimize", -1) == -1:
            return marshal.loads(code)
        return usual(self, data, path, *rest, **how)

    loader.source_to_code = source_to_code
    del sys.argv[0]
    script = os.path.abspath(sys.argv[0])
    sys.path.insert(0, os.path.dirname(script))
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__, main.__loader__ = script, loader("__main__", script)
    vars(main)["__builtins__"] = sys.modules["builtins"]
    try:
        exec(loader.source_to_code(main.__loader__, _read(script), script), vars(main))
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is not vars(main):
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


if __name__ == "__main__":
    if VARIABLE in os.environ:
        _run()
    else:
        _compile_all(sys.argv[2:])

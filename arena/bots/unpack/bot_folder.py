"""Works out which folder of a hand-in is the bot."""

import posixpath
import re
from collections.abc import Sequence

from arena.bots.unpack.file_kinds import is_manifest, is_script
from arena.bots.unpack.main_script import main_script, top_scripts
from arena.bots.unpack.source_or_script import bot_to_build
from arena.bots.unpack.trees import File

# A part of a path in quotes, or an imported module.
_NAME_IN_CODE = re.compile(rb"""(?<=["'/])[^"'/\n]++(?=["'/])|(?:(?<=from )|(?<=import ))\w++""")


def bot_folder(files: Sequence[File]) -> str:
    """The folder that is the bot, such as `src` beside a report and tests. "" means the top one."""
    manifests = _shallowest([file for file in files if is_manifest(file)])
    if manifests and "/" not in manifests[0].name:
        return ""
    if len(manifests) == 1 and not top_scripts(files):
        return posixpath.dirname(manifests[0].name)
    if compiled := bot_to_build(files):
        return compiled.folder
    folder = posixpath.dirname(main_script(files))
    if not folder:
        return ""
    # A bot that names something outside its folder, such as data/weights.bin, needs all of them.
    inside = [file for file in files if file.name.startswith(f"{folder}/")]
    outside = {file.name for file in files} - {file.name for file in inside}
    parts = {part.encode(errors="replace") for name in outside for part in name.split("/")}
    parts |= {part.removesuffix(b".py") for part in parts}
    for script in filter(is_script, inside):
        if parts.intersection(_NAME_IN_CODE.findall(script.head())):
            return ""
    return folder


def _shallowest(files: Sequence[File]) -> list[File]:
    depth = min((file.name.count("/") for file in files), default=0)
    return [file for file in files if file.name.count("/") == depth]

"""What each course system writes: the layouts of its downloads, and the headings of its lists.

What each was checked against:

- Canvas: its source, in `content_zipper.rb` and the naming of attachments.
- Moodle: its source, in the assignment's downloader and grading table, and its language packs.
- Gradescope, Blackboard and Brightspace: only the tools that graders have published for them.
"""

import re
from typing import NamedTuple


class Layout(NamedTuple):
    """How a course system names each file or folder at the top of a download."""

    system: str
    pattern: str
    """Its named groups are all optional:

    - `name`: the student's or the group's. `group`: a name that can only be a group's.
    - `id`: their number in the system. `login`: a login, if the system adds that to the name.
    - `head`: the assignment's name and a login, which a receipt tells apart.
    - `file`: the name that the author gave the file. A folder has none.
    - `no_file`: it matches for typed text, a link or a receipt.
    - `upload`: a number that grows with each file that is uploaded.
    - `time`: when it was handed in, if the download has earlier hand-ins too.
    """

    def parts(self, name: str) -> dict[str, str] | None:
        """The named groups that matched, or None if the name is not of this layout."""
        found = re.fullmatch(self.pattern, name)
        if found is None:
            return None
        return {key: text for key, text in found.groupdict().items() if text is not None}


_CANVAS_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<no_file>text|link)\.html)"
_BRIGHTSPACE_TIME = r" - (?P<time>[^-]{0,20}\d{4}[^-]{0,20}?|\d{4}-\d\d-\d\d[^-]{0,12}?)"

LAYOUTS = (
    # Ada Quill_12_assignsubmission_file/. Before 4.1 a folder's name ended in _. From 4.1 a group's
    # folder has the group's own name and number, and the default group's has no number.
    Layout(
        "moodle",
        r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_"
        r"(?:file(?:_(?P<file>.*))?|(?P<no_file>[a-z]+)(?:_.*)?)",
    ),
    # Week 1_aquill_attempt_2027-03-01-10-11-12_bot.py, beside a receipt. Any word may stand for
    # "attempt", in case it is translated.
    Layout(
        "blackboard",
        r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})"
        r"(?:_(?P<file>.+)|(?P<no_file>\.txt))",
    ),
    # 41001-7002 - Ada Quill - Mar 1, 2027 926 PM/, or with " - bot.py" after it. The first number
    # is the student's, and the second the assignment's. A group's name stands before its sender's.
    Layout(
        "brightspace",
        r"(?P<id>\d+)-\d+ - (?:(?P<group>.+?) - (?=[^\d]+? - ))??"
        r"(?:(?P<login>[a-z][a-z.]*[\d.][a-z\d.]*) (?=\S+ [^-]))?(?P<name>(?:(?! - )\D)+?)"
        + _BRIGHTSPACE_TIME
        + r"(?: - (?P<file>.+))?",
    ),
    Layout(
        "brightspace", rf"(?P<id>\d+)-\d+ - (?P<name>.+?){_BRIGHTSPACE_TIME}(?: - (?P<file>.+))?"
    ),
    # LATE_anon_a1B2c_9001_bot.py, with anonymous grading.
    Layout("canvas", rf"(?:LATE_)?(?P<name>anon_[A-Za-z0-9]{{5}}){_CANVAS_FILE}"),
    # quillada_LATE_501_9001_bot.py. Older versions wrote quill--ada_late_, and no name at all with
    # anonymous grading. A group's files have the group's name, and the id of one of its members.
    Layout("canvas", rf"(?:(?!LATE_)(?P<name>.*?)_)?(?:(?:LATE|late)_)?(?P<id>\d+){_CANVAS_FILE}"),
    # Its metadata says whose each is.
    Layout("gradescope", r"submission_\d+"),
)
"""The first that fits a name is used."""

GRADESCOPE_METADATA = "submission_metadata.yml"

CANVAS_UUID = r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
CANVAS_REPEAT = re.compile(rf"(?<=.)(?:{CANVAS_UUID}|-\d+)(?=\.|$)")
"""What Canvas adds to the name of a file that it has seen before: -1 to -7, and then a UUID."""

PARTICIPANT = re.compile(
    r"(?:Participante?|Teilnehmer/?in|Partecipante|Deelnemer|Deltagare|Участник) ?\(?(\d*)\)?"
)
"""What Moodle calls a student in its worksheet, and in a download that is marked anonymously."""

ANONYMOUS = re.compile(r"anon(?:ym|im|iem)", re.IGNORECASE)
"""Part of what may stand for a name on Blackboard or Brightspace, as in "Anonymous Student".

No real anonymous download of theirs was at hand, so this only ever causes a warning.
"""

MONTHS = (
    "jan ene gen",
    "feb fev",
    "mar maa mrt",
    "apr avr abr",
    "may mai mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez dic",
)
"""How each month's name may begin, without accents."""

HEADINGS = {
    "name": "name fullname student studentname students names author authors participant"
    " sortablename displayname lastfirst namelastfirst nombrecompleto nomcomplet"
    " vollstandigername volledigenaam nomecompleto nomcompletdelutilisateur"
    " nombrecompletodelusuario nomecompletodellutente volledigenaamvandegebruiker naam",
    "first": "firstname first givenname givennames forename vorname prenom nombre voornaam nome",
    "last": "lastname last surname familyname nachname nom nomdefamille apellido apellidos"
    " achternaam cognome apelido sobrenome",
    "id": "id userid canvasid",
    "canvas": "canvasuserid",
    "sid": "sid sisuserid sisid studentid idnumber studentnumber studentno matrikelnummer"
    " idnummer numerodidentification numerodeid codiceidentificativo nummerid orgdefinedid"
    " numerodeidentificacaoid numerodeidentificacao",
    "email": "email emailaddress mail studentemail emailadresse adressedecourriel"
    " direcciondecorreo indirizzoemail emailadres enderecodeemail",
    "login": "sisloginid loginid login username netid anmeldename nomdutilisateur nombredeusuario"
    " gebruikersnaam nomedeutilizador nomedeusuario",
    "github": "githubusername github githublogin",
    "identifier": "identifier rosteridentifier identifiant identificador identificativo"
    " identificatie",
    "role": "role",
    "status": "status statut estado stato",
    "team": "team teams teamname teamno teamnumber projectteam projectgroup groupname equipe equipo"
    " squadra",
    "group": "group gruppe groupe grupo gruppo groep groupno groupnumber",
    "members": "members member teammembers teammember groupmembers membernames partners"
    " mitglieder membres miembros membri leden",
}
"""Each column's headings, in lower case and without spaces, punctuation or accents."""

NUMBERED_MEMBER = re.compile(r"(?:team|group)?(?:member|student|partner|player)(?:name)?\d+(name)?")
"""The heading of a column with one member of each team, in the same form."""

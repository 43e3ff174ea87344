"""The tables, as a list of migrations. A released one never changes: add another.

Matches, legs, boards, entrants and positions count from 0 here.
"""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable

from arena.store import packing
from arena.store.aliases import new_alias

_FORMAT_1 = """
    CREATE TABLE bots (
        name TEXT NOT NULL,
        version INTEGER NOT NULL,
        digest TEXT NOT NULL,
        origin TEXT NOT NULL,
        submitted_at REAL NOT NULL,
        retired INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (name, version)
    );
    CREATE TABLE tournaments (
        id INTEGER PRIMARY KEY,
        started_at REAL NOT NULL,
        game TEXT NOT NULL,          -- JSON: a GameSpec
        boards INTEGER NOT NULL,
        limits TEXT NOT NULL,        -- JSON
        sandbox TEXT NOT NULL,
        house TEXT NOT NULL,
        seed TEXT NOT NULL,
        planned INTEGER NOT NULL,
        margin REAL,
        ceiling INTEGER,
        rated INTEGER NOT NULL DEFAULT 0  -- the entrants' mu and sigma hold this many matches
    );
    CREATE TABLE entrants (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        number INTEGER NOT NULL,
        name TEXT NOT NULL,
        version INTEGER NOT NULL,
        digest TEXT NOT NULL,
        mu REAL NOT NULL,
        sigma REAL NOT NULL,
        matches INTEGER NOT NULL DEFAULT 0,
        faults INTEGER NOT NULL DEFAULT 0,
        forfeits INTEGER NOT NULL DEFAULT 0,
        move_times TEXT NOT NULL DEFAULT '{}',  -- JSON: moves by bucket
        tally TEXT NOT NULL DEFAULT '{}',       -- JSON: the game's counts
        PRIMARY KEY (tournament, number)
    );
    CREATE TABLE matches (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        match INTEGER NOT NULL,
        finished_at REAL NOT NULL,
        void TEXT,                   -- the reason
        working INTEGER NOT NULL,    -- bots that did not forfeit
        entrants BLOB NOT NULL,      -- by position, as little-endian int32; -1 is a house bot
        forfeited BLOB NOT NULL,     -- by position, a byte each
        scores BLOB NOT NULL,        -- by board and position, as little-endian doubles
        PRIMARY KEY (tournament, match)
    );
    CREATE TABLE games (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        match INTEGER NOT NULL,
        packed BLOB NOT NULL,        -- zlib of msgpack: [leg, board, positions, payoffs, choices]
        PRIMARY KEY (tournament, match)
    );
    CREATE TABLE ratings (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        match INTEGER NOT NULL,
        entrant INTEGER NOT NULL,
        mu REAL NOT NULL,
        sigma REAL NOT NULL,
        PRIMARY KEY (tournament, match, entrant)
    ) WITHOUT ROWID;
    CREATE TABLE faults (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        match INTEGER NOT NULL,
        number INTEGER NOT NULL,
        bot TEXT NOT NULL,
        position INTEGER NOT NULL,
        leg INTEGER NOT NULL,
        board INTEGER NOT NULL,
        kind TEXT NOT NULL,
        detail TEXT NOT NULL,
        place TEXT NOT NULL,
        forfeit INTEGER NOT NULL,
        message INTEGER NOT NULL,
        banks TEXT NOT NULL,         -- JSON
        wall REAL,
        cpu REAL,
        wait REAL,
        PRIMARY KEY (tournament, match, number)
    );
    CREATE TABLE logs (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        bot TEXT NOT NULL,
        faulty INTEGER NOT NULL,
        match INTEGER NOT NULL,
        leg INTEGER NOT NULL,
        output BLOB NOT NULL,
        PRIMARY KEY (tournament, bot, faulty, match, leg)
    );
    CREATE TABLE log_sizes (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        bot TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        dropped INTEGER NOT NULL,    -- legs whose output was not kept
        PRIMARY KEY (tournament, bot)
    );
"""

_FORMAT_2 = """
    ALTER TABLE bots ADD params TEXT NOT NULL DEFAULT '{}';  -- JSON
    ALTER TABLE bots ADD disqualified INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE aliases (
        bot TEXT PRIMARY KEY,
        alias TEXT NOT NULL UNIQUE
    );
    CREATE TABLE authors (
        number INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        id TEXT,                     -- from their course
        handles TEXT NOT NULL,       -- JSON: e-mail addresses, logins and the like
        bot TEXT NOT NULL UNIQUE,    -- the name that their bot has, or will have
        error TEXT                   -- why their latest entry was refused, if it was
    );
    CREATE TABLE links (
        number INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, since cookies hold it
        author INTEGER NOT NULL REFERENCES authors,
        hash TEXT NOT NULL UNIQUE,   -- of the link's secret
        revoked INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE uploads (
        number INTEGER PRIMARY KEY,
        author INTEGER NOT NULL REFERENCES authors,
        received_at REAL NOT NULL,
        filename TEXT NOT NULL,      -- as its author called it
        file TEXT,                   -- its name in the folder `uploads`, while it waits
        back_to INTEGER,             -- in place of a file: the version to go back to
        size INTEGER NOT NULL,       -- the bytes of the author's disk that it takes
        state TEXT NOT NULL,
        version INTEGER,
        new INTEGER NOT NULL DEFAULT 0,
        error TEXT
    );
    CREATE INDEX uploads_by_author ON uploads (author, number);
    CREATE INDEX uploads_by_state ON uploads (state);
    CREATE TABLE server (            -- what `arena serve` remembers between starts
        key TEXT PRIMARY KEY,
        value TEXT NOT NULL          -- JSON
    );

    ALTER TABLE tournaments ADD kind TEXT NOT NULL DEFAULT 'round robin';
    ALTER TABLE tournaments ADD title TEXT NOT NULL DEFAULT '';
    ALTER TABLE tournaments ADD opening INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tournaments ADD terms TEXT;  -- JSON: a gauntlet's
    ALTER TABLE tournaments ADD flags TEXT NOT NULL DEFAULT '{}';  -- JSON: settings to remember
    ALTER TABLE tournaments ADD games INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tournaments ADD distinct_games INTEGER NOT NULL DEFAULT 0;
    -- Whether results have come since the entrants' final_mu and final_sigma were worked out.
    ALTER TABLE tournaments ADD revisit_due INTEGER NOT NULL DEFAULT 0;

    ALTER TABLE entrants ADD params TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE entrants ADD in_field INTEGER NOT NULL DEFAULT 1;  -- 0 once replaced or withdrawn
    ALTER TABLE entrants ADD final_mu REAL;
    ALTER TABLE entrants ADD final_sigma REAL;
    ALTER TABLE entrants ADD fault_kinds TEXT NOT NULL DEFAULT '{}';  -- JSON: faults by kind
    ALTER TABLE entrants ADD time_spent TEXT NOT NULL DEFAULT '{}';   -- JSON: a TimeSpent

    CREATE TABLE pairings (          -- a rolling tournament's, stored before they are played
        tournament INTEGER NOT NULL REFERENCES tournaments,
        match INTEGER NOT NULL,
        entrants BLOB NOT NULL,      -- as in matches
        PRIMARY KEY (tournament, match)
    ) WITHOUT ROWID;
    CREATE TABLE fingerprints (      -- one for each distinct game
        tournament INTEGER NOT NULL REFERENCES tournaments,
        fingerprint INTEGER NOT NULL,
        PRIMARY KEY (tournament, fingerprint)
    ) WITHOUT ROWID;

    -- In faults and logs, the entrant -n is the house bot `house:n`.
    ALTER TABLE faults ADD entrant INTEGER;
    ALTER TABLE faults ADD move INTEGER;
    ALTER TABLE faults ADD side_by_side INTEGER NOT NULL DEFAULT 1;  -- games in play at once
    ALTER TABLE faults ADD answer TEXT NOT NULL DEFAULT '';
    ALTER TABLE logs ADD entrant INTEGER;
    UPDATE faults SET entrant = coalesce(
        (SELECT number FROM entrants WHERE tournament = faults.tournament AND name = faults.bot),
        -substr(bot, 7));
    UPDATE logs SET entrant = coalesce(
        (SELECT number FROM entrants WHERE tournament = logs.tournament AND name = logs.bot),
        -substr(bot, 7));
    CREATE INDEX faults_by_bot ON faults (tournament, bot, match, number);
    CREATE INDEX logs_by_age ON logs (tournament, bot, entrant, faulty, match, leg);
"""


def _fill_format_2(sqlite: sqlite3.Connection) -> None:
    """Work out, for what is stored already, the figures that format 2 keeps as it goes."""
    aliases: set[str] = set()
    for (bot,) in sqlite.execute("SELECT DISTINCT name FROM bots").fetchall():
        aliases.add(alias := new_alias(aliases))
        sqlite.execute("INSERT INTO aliases (bot, alias) VALUES (?, ?)", [bot, alias])

    kinds: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for tournament, entrant, kind in sqlite.execute("SELECT tournament, entrant, kind FROM faults"):
        kinds[tournament, entrant][kind] += 1
    sqlite.executemany(
        "UPDATE entrants SET fault_kinds = ? WHERE tournament = ? AND number = ?",
        [(json.dumps(counts), *key) for key, counts in kinds.items()],
    )

    games: Counter[int] = Counter()
    for tournament, table, packed in sqlite.execute(
        "SELECT tournament, entrants, packed FROM matches JOIN games USING (tournament, match)"
    ):
        fingerprints = packing.fingerprints(
            packing.unpack_table(table), packing.unpack_games(packed)
        )
        games[tournament] += len(fingerprints)
        sqlite.executemany(
            "INSERT OR IGNORE INTO fingerprints (tournament, fingerprint) VALUES (?, ?)",
            [(tournament, fingerprint) for fingerprint in fingerprints],
        )
    sqlite.executemany(
        "UPDATE tournaments SET games = ?, distinct_games ="
        " (SELECT count(*) FROM fingerprints WHERE tournament = id) WHERE id = ?",
        [(count, tournament) for tournament, count in games.items()],
    )


_FORMAT_3 = """
    ALTER TABLE tournaments ADD deals TEXT NOT NULL DEFAULT 'duplicate';

    ALTER TABLE tournaments ADD forfeit TEXT NOT NULL DEFAULT 'match';
    -- By board and position, a byte each. Empty if no game was forfeited singly.
    ALTER TABLE matches ADD forfeited_games BLOB NOT NULL DEFAULT x'';
    ALTER TABLE entrants ADD forfeited_games INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE faults ADD first_board INTEGER NOT NULL DEFAULT 0;

    -- Formats 1 and 2 gave every seat an entrant of its own.
    ALTER TABLE tournaments ADD partners TEXT NOT NULL DEFAULT 'mixed';
    ALTER TABLE faults ADD partner INTEGER;  -- NULL unless the bot filled a side

    -- The moves at which each part of a leg's output was printed, as `pack_spans` makes them.
    ALTER TABLE logs ADD spans BLOB NOT NULL DEFAULT x'';
    CREATE INDEX logs_by_leg ON logs (tournament, entrant, match, leg);

    -- The bots' calls to language models.
    ALTER TABLE tournaments ADD models TEXT NOT NULL DEFAULT '[]';  -- JSON: the gateway's
    ALTER TABLE entrants ADD calls INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entrants ADD input_tokens INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entrants ADD output_tokens INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entrants ADD call_seconds REAL NOT NULL DEFAULT 0;
    CREATE TABLE call_totals (       -- only for the seats that made a call
        tournament INTEGER NOT NULL REFERENCES tournaments,
        match INTEGER NOT NULL,
        leg INTEGER NOT NULL,
        board INTEGER NOT NULL,
        seat INTEGER NOT NULL,
        calls INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        call_seconds REAL NOT NULL,
        PRIMARY KEY (tournament, match, leg, board, seat)
    ) WITHOUT ROWID;
    CREATE TABLE call_logs (         -- as `logs`, with a row for each of a bot's processes
        tournament INTEGER NOT NULL REFERENCES tournaments,
        bot TEXT NOT NULL,
        entrant INTEGER NOT NULL,
        faulty INTEGER NOT NULL,
        match INTEGER NOT NULL,
        leg INTEGER NOT NULL,
        output BLOB NOT NULL,        -- a ProcessCalls, as compressed JSON
        spans BLOB NOT NULL DEFAULT x''  -- empty, since each call names its own move
    );
    CREATE INDEX call_logs_by_age ON call_logs (tournament, bot, entrant, faulty, match, leg);
    CREATE INDEX call_logs_by_leg ON call_logs (tournament, entrant, match, leg);
    CREATE TABLE call_log_sizes (    -- as `log_sizes`
        tournament INTEGER NOT NULL REFERENCES tournaments,
        bot TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        dropped INTEGER NOT NULL,
        PRIMARY KEY (tournament, bot)
    );

    -- Counts of the rows of `matches`, so that no reader need count them.
    ALTER TABLE tournaments ADD matches_done INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tournaments ADD matches_void INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tournaments ADD matches_short_handed INTEGER NOT NULL DEFAULT 0;
    UPDATE tournaments SET (matches_done, matches_void, matches_short_handed) = (
        SELECT count(*), count(void), count(CASE WHEN working < 2 THEN 1 END)
        FROM matches WHERE tournament = id);

    -- The first entrant of the same bot that had the same files and parameters.
    ALTER TABLE entrants ADD record INTEGER;
    UPDATE entrants SET record = number;
    -- The lowest and the highest number among its matches. NULL while it has none.
    ALTER TABLE entrants ADD first_match INTEGER;
    ALTER TABLE entrants ADD last_match INTEGER;
    CREATE INDEX entrants_by_name ON entrants (name, tournament, version);
    CREATE INDEX entrants_by_record ON entrants (tournament, record, number);
    CREATE INDEX entrants_by_last_match ON entrants (tournament, last_match);
    CREATE INDEX entrants_in_field ON entrants (tournament, in_field);
    CREATE INDEX inactive_bots ON bots (name) WHERE retired OR disqualified;
    CREATE INDEX faults_by_entrant ON faults (tournament, entrant, match, number);

    -- A rolling tournament's standings. `changes` counts all that they depend on: each match,
    -- each change of field, and each disqualification. `as_of` is that count at some moment.
    ALTER TABLE tournaments ADD changes INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tournaments ADD standings_as_of INTEGER;  -- NULL until some are stored
    ALTER TABLE tournaments ADD disagreement TEXT;        -- JSON: two entrants, or null
    CREATE TABLE standings (
        tournament INTEGER NOT NULL REFERENCES tournaments,
        record INTEGER NOT NULL,
        as_of INTEGER NOT NULL,      -- below standings_as_of once the window has left it behind
        mu REAL NOT NULL,
        sigma REAL NOT NULL,
        payoff REAL,
        payoff_low REAL,
        payoff_high REAL,
        no_interval TEXT,
        provisional INTEGER NOT NULL,
        above_current INTEGER NOT NULL,  -- current versions that surely earn more
        below_current INTEGER NOT NULL,  -- and less
        above_all INTEGER NOT NULL,      -- the same, among all versions
        below_all INTEGER NOT NULL,
        PRIMARY KEY (tournament, record)
    ) WITHOUT ROWID;
    CREATE TABLE rating_lines (      -- some of the ratings that a rolling tournament has shown
        tournament INTEGER NOT NULL REFERENCES tournaments,
        entrant INTEGER NOT NULL,
        points TEXT NOT NULL,        -- JSON: [the entrant's matches by then, its rating]
        PRIMARY KEY (tournament, entrant)
    ) WITHOUT ROWID;

    -- For a rolling tournament of format 2, until it is played on: the bots that were
    -- disqualified when its entrants' mu and sigma were worked out. JSON: their entrants.
    ALTER TABLE tournaments ADD format_2_unranked TEXT;
    UPDATE tournaments SET format_2_unranked = '[' || coalesce((
        SELECT group_concat(number) FROM entrants WHERE tournament = id
        AND name IN (SELECT name FROM bots WHERE disqualified)), '') || ']'
    WHERE kind = 'rolling';

    CREATE TABLE tests (             -- authors' private tests
        number INTEGER PRIMARY KEY,
        author INTEGER NOT NULL REFERENCES authors,
        received_at REAL NOT NULL,
        filename TEXT NOT NULL,
        file_hash TEXT NOT NULL,
        folder TEXT,                 -- its name in `tests`, until it is deleted
        against TEXT NOT NULL,       -- JSON: the aliases of the rivals named
        state TEXT NOT NULL,
        baseline INTEGER,            -- the version that it is compared with
        seconds REAL NOT NULL DEFAULT 0,
        result TEXT,                 -- JSON: a Duel
        error TEXT
    );
    CREATE INDEX tests_by_author ON tests (author, received_at);
    CREATE INDEX unfinished_tests ON tests (author, state) WHERE state IN ('queued', 'playing');

    -- Format 2 stored min_boards for a gauntlet without a baseline, but played as if it were 0.
    UPDATE tournaments SET terms = json_set(terms, '$.min_boards', 0)
    WHERE NOT json_extract(terms, '$.baseline');

    CREATE TABLE members (
        number INTEGER PRIMARY KEY,
        author INTEGER NOT NULL REFERENCES authors,
        own_author INTEGER UNIQUE REFERENCES authors,  -- the author that stands for this person
        name TEXT NOT NULL,
        login TEXT UNIQUE,           -- the name that goes with the password
        password_hash TEXT,
        revoked INTEGER NOT NULL DEFAULT 0,
        resets INTEGER NOT NULL DEFAULT 0  -- how often the organiser has ended their ways in
    );
    CREATE INDEX members_by_author ON members (author);
    -- An author who was invited gets one member, with the same number.
    INSERT INTO members (number, author, own_author, name, revoked)
        SELECT author, author, author, name, min(revoked)
        FROM links JOIN authors ON authors.number = author GROUP BY author;
    ALTER TABLE uploads ADD member INTEGER REFERENCES members;  -- who sent it
    ALTER TABLE uploads ADD file_hash TEXT;  -- by which a form that is sent twice is noticed
    UPDATE uploads SET member = (SELECT number FROM members WHERE own_author = uploads.author);

    ALTER TABLE links RENAME TO format_2_links;
    CREATE TABLE links (
        number INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, since forms hold it
        member INTEGER NOT NULL REFERENCES members,
        kind TEXT NOT NULL,
        hash TEXT NOT NULL UNIQUE,   -- of the link's secret
        label TEXT NOT NULL DEFAULT '',
        made_at REAL,                -- NULL for those of format 2
        expires_at REAL
    );
    CREATE INDEX links_by_member ON links (member);
    INSERT INTO links (number, member, kind, hash)
        SELECT number, author, 'personal', hash FROM format_2_links WHERE NOT revoked;
    DROP TABLE format_2_links;

    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        hash TEXT NOT NULL UNIQUE,   -- of the cookie's secret
        member INTEGER NOT NULL REFERENCES members,
        form_token TEXT NOT NULL,
        began_at REAL NOT NULL,
        used_at REAL NOT NULL
    );
    CREATE INDEX sessions_by_member ON sessions (member);
    CREATE TABLE former_names (      -- so that links to a renamed bot still lead to it
        name TEXT PRIMARY KEY,
        alias TEXT NOT NULL          -- the bot's, which never changes
    ) WITHOUT ROWID;
    CREATE TABLE spent_cookies (     -- those of format 2 that have had their one session
        hash TEXT PRIMARY KEY
    ) WITHOUT ROWID;
"""


def _fill_format_3(sqlite: sqlite3.Connection) -> None:
    """Find each entrant's first and last match."""
    first: dict[tuple[int, int], int] = {}
    last: dict[tuple[int, int], int] = {}
    for tournament, match, table in sqlite.execute(
        "SELECT tournament, match, entrants FROM matches WHERE void IS NULL"
        " ORDER BY tournament, match"
    ):
        for entrant in packing.unpack_table(table):
            first.setdefault((tournament, entrant), match)
            last[tournament, entrant] = match
    sqlite.executemany(
        "UPDATE entrants SET first_match = ?, last_match = ? WHERE tournament = ? AND number = ?",
        [(first[key], last[key], *key) for key in first],
    )


MIGRATIONS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
    (_FORMAT_1,),
    (_FORMAT_2, _fill_format_2),
    (_FORMAT_3, _fill_format_3),
)
"""The steps that lead to each format from the one before. A step is SQL or a function."""

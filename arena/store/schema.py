"""The tables, as a list of migrations. A released step never changes: add another."""

# Matches, legs, boards, entrants and positions count from 0 here.
MIGRATIONS = (
    """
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
    """,
)

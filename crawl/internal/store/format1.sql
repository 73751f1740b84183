-- Stored format 1. The views are the public interface; the tables are not.
-- Views use only what the stock sqlite3 shell has.

-- One row: the crawl itself.
CREATE TABLE run (
  id           TEXT NOT NULL,
  mode         TEXT NOT NULL,
  site         TEXT NOT NULL,
  options      TEXT NOT NULL,
  fingerprint  TEXT NOT NULL,             -- equal for starts that ask the same
  input_notice TEXT,                      -- what was wrong with the list
  seeded       INTEGER NOT NULL DEFAULT 0,
  state        TEXT NOT NULL DEFAULT 'running',
  stop_reason  TEXT,
  error        TEXT,
  started_at   TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  finished_at  TEXT,
  -- As of the last commit:
  pages        INTEGER NOT NULL DEFAULT 0,
  known        INTEGER NOT NULL DEFAULT 0,
  done         INTEGER NOT NULL DEFAULT 0,
  pending      INTEGER NOT NULL DEFAULT 0,
  skipped      TEXT NOT NULL DEFAULT '{}',
  -- As of the last analysis:
  analysed     INTEGER NOT NULL DEFAULT 0, -- the value of pages then
  hosts        INTEGER NOT NULL DEFAULT 0,
  unverified   INTEGER NOT NULL DEFAULT 0,
  complete     INTEGER NOT NULL DEFAULT 0,
  summary      TEXT NOT NULL DEFAULT '',
  notices      TEXT NOT NULL DEFAULT '[]',
  not_checked  TEXT NOT NULL DEFAULT '[]'
);

-- The start URLs, or the sitemap's, one to a line.
CREATE TABLE seed_list (urls TEXT NOT NULL);

-- Every URL known. Those pending are the frontier.
CREATE TABLE url (
  id             INTEGER PRIMARY KEY,
  url            TEXT NOT NULL UNIQUE,
  host           TEXT NOT NULL,
  audited        INTEGER NOT NULL,
  state          TEXT NOT NULL,              -- pending, done, skipped, or held: throttled too often
  skip_reason    TEXT,
  turn           INTEGER NOT NULL,           -- place in its host's queue
  level          INTEGER NOT NULL,           -- links followed to find it; stat has the true depth
  hops           INTEGER NOT NULL,
  seed           INTEGER NOT NULL DEFAULT 0,
  sitemap_id     INTEGER,                    -- the first sitemap file that lists it
  sitemap_line   INTEGER,
  normalised     INTEGER,                    -- the sitemap wrote it with other parameters
  linked         INTEGER NOT NULL,           -- a page of its own site leads visitors to it
  retried        INTEGER NOT NULL DEFAULT 0,
  throttles      INTEGER NOT NULL DEFAULT 0,
  in_loop        INTEGER NOT NULL DEFAULT 0,
  status         INTEGER,
  content_type   TEXT,
  response_ms    INTEGER,
  redirect_id    INTEGER,
  sets_fragment  INTEGER,                    -- its Location has a fragment of its own
  sets_cookie    INTEGER,
  google_blocked INTEGER,
  failure        TEXT,
  detail         TEXT
);
CREATE INDEX url_frontier ON url (host, turn) WHERE state = 'pending';
CREATE INDEX url_failure ON url (failure) WHERE failure IS NOT NULL;

CREATE TABLE page (
  url_id           INTEGER PRIMARY KEY,
  title            TEXT,
  title_line       INTEGER,
  title_key        INTEGER,                  -- a hash, with case folded
  description      TEXT,
  description_line INTEGER,
  description_key  INTEGER,
  h1               TEXT,
  canonical        TEXT,                     -- as declared, usable or not
  canonical_id     INTEGER,                  -- set when it counts and is another URL
  canonical_line   INTEGER,
  not_indexable    TEXT,
  noindex          TEXT,                     -- the directive and where it stands
  noindex_line     INTEGER,
  shell            INTEGER NOT NULL,
  refreshes        INTEGER NOT NULL,
  truncated        INTEGER NOT NULL,
  bytes            INTEGER NOT NULL,
  body_hash        INTEGER NOT NULL,
  series_key       INTEGER NOT NULL,
  variant_key      INTEGER NOT NULL
);

-- Twelve bytes for each block of text: its hash and its word count.
CREATE TABLE page_text (url_id INTEGER PRIMARY KEY, hash INTEGER NOT NULL, blocks BLOB NOT NULL);
CREATE TABLE page_html (url_id INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
CREATE TABLE anchor (url_id INTEGER, name TEXT, PRIMARY KEY (url_id, name)) WITHOUT ROWID;
CREATE TABLE search_form (action TEXT, field TEXT, PRIMARY KEY (action, field)) WITHOUT ROWID;

-- What a user's own extractors and patterns found on a page.
CREATE TABLE extraction (url_id INTEGER NOT NULL, name TEXT NOT NULL, value TEXT);
CREATE TABLE search (url_id INTEGER NOT NULL, pattern TEXT NOT NULL, matches INTEGER NOT NULL);

-- A run of links, such as a menu, is stored once for all the pages that have it.
-- A link's line is its offset added to the line at which the page has the block.
CREATE TABLE block (id INTEGER PRIMARY KEY, hash INTEGER NOT NULL UNIQUE, region TEXT NOT NULL);
CREATE TABLE link (
  id          INTEGER PRIMARY KEY,           -- block_id << 24, plus its place in the block: cheaper than a key of two columns
  block_id    INTEGER NOT NULL,
  target_id   INTEGER NOT NULL,
  kind        TEXT NOT NULL,
  fragment    TEXT,
  text        TEXT,
  rel         TEXT,
  line_offset INTEGER NOT NULL,
  flags       INTEGER NOT NULL               -- the Link constants of package store
);
CREATE INDEX link_target ON link (target_id);
CREATE TABLE page_block (
  url_id INTEGER, seq INTEGER, block_id INTEGER NOT NULL, line INTEGER NOT NULL,
  PRIMARY KEY (url_id, seq)
) WITHOUT ROWID;
CREATE INDEX page_block_block ON page_block (block_id);

CREATE TABLE sitemap_file (
  id      INTEGER PRIMARY KEY,
  url     TEXT NOT NULL UNIQUE,
  url_id  INTEGER,                           -- set when there is something to report on it
  status  INTEGER,
  failure TEXT,
  entries INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE sitemap_problem (
  file TEXT NOT NULL, line INTEGER NOT NULL, message TEXT NOT NULL,
  malformed INTEGER NOT NULL, partial INTEGER NOT NULL
);

-- A finding is visible once an analysis has given it a cause.
CREATE TABLE finding (
  id        INTEGER PRIMARY KEY,
  rule      TEXT NOT NULL,
  severity  TEXT NOT NULL,
  url_id    INTEGER NOT NULL,
  origin    TEXT,                            -- set for a finding about a whole site
  subject   TEXT,
  message   TEXT NOT NULL,
  line      INTEGER,
  source_id INTEGER,                         -- a page that links to it; line is then on that page
  sources   INTEGER,                         -- how many pages do
  cause_id  TEXT
);
CREATE INDEX finding_rule ON finding (rule);
CREATE INDEX finding_cause ON finding (cause_id);
CREATE INDEX finding_url ON finding (url_id);
CREATE TABLE rule_failure (rule TEXT PRIMARY KEY, reason TEXT NOT NULL);

-- Each analysis writes the remaining tables anew.
CREATE TABLE link_finding (
  rule TEXT, link_id INTEGER, severity TEXT NOT NULL, message TEXT NOT NULL, cause_id TEXT,
  PRIMARY KEY (rule, link_id)
) WITHOUT ROWID;
CREATE INDEX link_finding_cause ON link_finding (cause_id);

CREATE TABLE stat (
  url_id     INTEGER PRIMARY KEY,
  depth      INTEGER,
  inlinks    INTEGER,
  link_score REAL,
  words      INTEGER,
  text_hash  INTEGER,                        -- of the main text; NULL when it has no words
  alias      INTEGER,                        -- equal for URL variants and hreflang alternates
  family     INTEGER                         -- equal for those, for duplicates and within a series
);

-- Where each redirect ends. final_id is NULL for a loop.
CREATE TABLE chain (
  url_id INTEGER PRIMARY KEY, final_id INTEGER, hops INTEGER NOT NULL,
  sets_fragment INTEGER NOT NULL, route TEXT NOT NULL
);

CREATE TABLE cause (
  rank            INTEGER PRIMARY KEY,
  id              TEXT NOT NULL UNIQUE,
  rule            TEXT NOT NULL,
  severity        TEXT NOT NULL,
  findings        INTEGER NOT NULL,
  pages           INTEGER NOT NULL,
  place           TEXT NOT NULL,
  example_url     TEXT NOT NULL,
  example_line    INTEGER,
  example_target  TEXT,
  example_message TEXT NOT NULL
);

CREATE TABLE rule_run (
  rule TEXT PRIMARY KEY, state TEXT NOT NULL, reason TEXT, title TEXT NOT NULL, fix TEXT NOT NULL
);

CREATE VIEW crawl AS
SELECT id, mode, site, state, stop_reason, error, started_at, finished_at, complete, summary, pages, known, done,
       pending, skipped, unverified, analysed, hosts, notices, not_checked, options
FROM run;

CREATE VIEW urls AS
SELECT u.url, u.host, u.audited, iif(u.state = 'held', 'pending', u.state) AS state, u.skip_reason, u.status,
       u.content_type, r.url AS redirect_to, s.depth, u.sitemap_id IS NOT NULL AS in_sitemap, u.failure, u.detail
FROM url u LEFT JOIN url r ON r.id = u.redirect_id LEFT JOIN stat s ON s.url_id = u.id;

CREATE VIEW pages AS
SELECT u.url, u.status, p.title, p.description, p.h1, p.canonical, p.not_indexable IS NULL AS indexable, s.depth,
       s.inlinks, s.link_score, s.words AS word_count, u.response_ms, p.not_indexable, p.bytes, p.truncated
FROM page p JOIN url u ON u.id = p.url_id LEFT JOIN stat s ON s.url_id = p.url_id;

CREATE VIEW links AS
SELECT s.url AS source, t.url AS target, l.fragment, l.kind, l.text, l.rel, l.flags & 1 AS same_site,
       nullif(b.line + l.line_offset, 0) AS line
FROM link l JOIN page_block b ON b.block_id = l.block_id AND l.id >= b.block_id << 24 AND l.id < (b.block_id + 1) << 24
JOIN url s ON s.id = b.url_id JOIN url t ON t.id = l.target_id;

CREATE VIEW findings AS
SELECT f.rule, f.severity, u.url, f.subject, f.message, f.cause_id, f.line, s.url AS linked_from, f.sources AS linking_pages
FROM finding f JOIN url u ON u.id = f.url_id LEFT JOIN url s ON s.id = f.source_id
WHERE f.cause_id IS NOT NULL AND f.origin IS NULL
UNION ALL
SELECT rule, severity, origin, subject, message, cause_id, line, NULL, NULL
FROM finding WHERE cause_id IS NOT NULL AND origin IS NOT NULL
UNION ALL
SELECT f.rule, f.severity, s.url, t.url || coalesce('#' || l.fragment, ''), f.message, f.cause_id,
       nullif(b.line + l.line_offset, 0), NULL, NULL
FROM link_finding f CROSS JOIN link l ON l.id = f.link_id
CROSS JOIN page_block b ON b.block_id = l.block_id JOIN url s ON s.id = b.url_id JOIN url t ON t.id = l.target_id;

CREATE VIEW causes AS
SELECT c.id, c.rule, c.severity, c.findings, c.pages, c.rank, c.place, r.title, r.fix,
       c.example_url, c.example_line, c.example_target, c.example_message
FROM cause c JOIN rule_run r ON r.rule = c.rule;

CREATE VIEW rule_runs AS SELECT rule, state, reason FROM rule_run;

CREATE VIEW extractions AS SELECT u.url, e.name, e.value FROM extraction e JOIN url u ON u.id = e.url_id;

CREATE VIEW searches AS SELECT u.url, s.pattern, s.matches FROM search s JOIN url u ON u.id = s.url_id;

CREATE VIEW sitemaps AS SELECT url, status, failure, entries FROM sitemap_file;

CREATE VIEW sitemap_problems AS SELECT file, line, message FROM sitemap_problem;

-- Tidemark's results in ClickHouse 18.16 or later. docs/clickhouse.md explains them.
--   clickhouse-client --multiquery < schema.sql

CREATE DATABASE IF NOT EXISTS tidemark;

-- Agents insert here. Rows with the same sorting key replace one another, and the highest `version`
-- stays. That happens only now and then, so read the views, which ask for it with FINAL.
CREATE TABLE IF NOT EXISTS tidemark.records
(
    `type` String,
    `source` String,
    `generation` String,
    `query` String,
    `device` String,
    `name` String,
    `key` String,

    -- Windows and alerts
    `start` Int64,
    `end` Int64,
    `index` UInt64,
    `pane` UInt64,
    `panes` String,
    `timing` String,
    `retract` UInt8,
    `provisional` UInt8,
    `withdrawn` UInt8,
    `completeness` Nullable(Float64),
    `count` Nullable(UInt64),
    `sum` Nullable(Float64),
    `min` Nullable(Float64),
    `max` Nullable(Float64),
    `mean` Nullable(Float64),
    `stddev` Nullable(Float64),
    `first` Nullable(Float64),
    `last` Nullable(Float64),
    `p50` Nullable(Float64),
    `p90` Nullable(Float64),
    `p95` Nullable(Float64),
    `p99` Nullable(Float64),
    -- Add a column for any other aggregate, such as `distinct_user` Nullable(UInt64).

    -- Side records and events
    `seq` UInt64,
    `received_at` Int64,
    `ts` Int64,
    `reason` String,
    `message` String,
    `raw` String,
    -- Where the server can read an object as text, add `record` String.

    -- A count window has no time of its own.
    `day` Date MATERIALIZED toDate(toDateTime(if(
        `end` = `start` AND `received_at` = 0,
        toInt64(toUInt32(now())),
        greatest(intDiv(`start` + `received_at`, 1000), toInt64(0)))), 'UTC'),
    -- Discarding panes add up, so each has a row to itself.
    `part` UInt64 MATERIALIZED `pane` * (`panes` = 'discarding'),
    -- A retraction beats the pane that it copies, and the next pane beats both.
    `version` UInt64 MATERIALIZED 2 * `pane` + `retract`
)
ENGINE = ReplacingMergeTree(`version`)
PARTITION BY `day`
ORDER BY (`type`, `query`, `name`, `device`, `key`, `start`, `end`, `index`,
          `source`, `generation`, `part`, `seq`);

-- The panes that stand, from each source and generation.
CREATE VIEW IF NOT EXISTS tidemark.panes AS
SELECT *, `day` FROM tidemark.records FINAL WHERE `type` = 'window' AND `retract` = 0;

-- One row for each window of time, whichever agents saw parts of it.
CREATE VIEW IF NOT EXISTS tidemark.windows AS
SELECT `day`, `query`, `name`, `device`, `key`, `start`, `end`,
       toDateTime(intDiv(`start`, 1000)) AS `time`,
       readings AS `count`, total AS `sum`, lowest AS `min`, highest AS `max`,
       if(parts = 1, only_mean, weighted / weights) AS `mean`
FROM
(
    SELECT `day`, `query`, `name`, `device`, `key`, `start`, `end`,
           count() AS parts, sum(`count`) AS readings, sum(`sum`) AS total,
           min(`min`) AS lowest, max(`max`) AS highest, any(`mean`) AS only_mean,
           sum(`mean` * `count`) AS weighted, sum(`count` * isNotNull(`mean`)) AS weights
    FROM tidemark.panes
    WHERE `end` > `start`
    GROUP BY `day`, `query`, `name`, `device`, `key`, `start`, `end`
);

-- Each row here names two series, such as ('error_rate', 'error', 'request').
CREATE TABLE IF NOT EXISTS tidemark.ratio_definitions
(
    `ratio` String,
    `numerator` String,
    `denominator` String
)
ENGINE = MergeTree
ORDER BY `ratio`;

-- A window that lacks the numerator has a ratio of 0; one that lacks the denominator has NULL.
CREATE VIEW IF NOT EXISTS tidemark.ratios AS
SELECT `day`, `ratio`, `query`, `device`, `key`, `start`, `end`, `time`,
       sumIf(ifNull(`count`, 0), `name` = `numerator`)
           / nullIf(sumIf(ifNull(`count`, 0), `name` = `denominator`), 0) AS `of_counts`,
       sumIf(ifNull(`sum`, 0), `name` = `numerator`)
           / nullIf(sumIf(ifNull(`sum`, 0), `name` = `denominator`), 0) AS `of_sums`
FROM (SELECT * FROM tidemark.windows) AS series
CROSS JOIN (SELECT DISTINCT `ratio`, `numerator`, `denominator` FROM tidemark.ratio_definitions) AS pairs
WHERE `name` = `numerator` OR `name` = `denominator`
GROUP BY `day`, `ratio`, `query`, `device`, `key`, `start`, `end`, `time`;

CREATE VIEW IF NOT EXISTS tidemark.alerts AS
SELECT *, `day` FROM tidemark.records FINAL WHERE `type` = 'alert' AND `withdrawn` = 0;

CREATE VIEW IF NOT EXISTS tidemark.side AS
SELECT *, `day` FROM tidemark.records FINAL WHERE `type` = 'side';

CREATE VIEW IF NOT EXISTS tidemark.events AS
SELECT *, `day` FROM tidemark.records FINAL WHERE `type` = 'event';

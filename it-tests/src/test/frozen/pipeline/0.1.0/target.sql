CREATE TABLE frozen.orders UUID '7e8a69a1-5f0f-455d-a7ca-9e82d9447ed4' (`id` Int64, `qty` UInt8, `note` String, CONSTRAINT polite CHECK note != 'rude') ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 8192
INSERT INTO frozen.orders VALUES (1,1,'a'),(2,2,'b')
CREATE TABLE frozen.stock UUID '424d3b40-852b-45c2-af84-784df6220e2c' (`id` Int64, `qty` Nullable(Int32)) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 10000, index_granularity = 8192
INSERT INTO frozen.stock VALUES (1,10),(2,20)
CREATE TABLE frozen.clicks UUID '51ba77d5-958b-4436-807f-0625eaabdf54' (`window_start` DateTime64(0, 'UTC'), `n` Int64, `total` Nullable(Int64)) ENGINE = MergeTree ORDER BY tuple() SETTINGS non_replicated_deduplication_window = 10000, index_granularity = 8192
INSERT INTO frozen.clicks VALUES ('2025-01-31 09:00:00',1,1)

CREATE TABLE frozen.orders UUID 'a6db4cff-0045-42a9-90d3-01f8386abc77' (`id` Int64, `qty` UInt8, `note` String, CONSTRAINT polite CHECK note != 'rude') ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 8192
INSERT INTO frozen.orders VALUES (1,1,'a'),(2,2,'b')
CREATE TABLE frozen.stock UUID '7e687698-2aa5-4859-8cc9-45b3bb07edef' (`id` Int64, `qty` Nullable(Int32)) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 10000, index_granularity = 8192
INSERT INTO frozen.stock VALUES (1,10),(2,20)
CREATE TABLE frozen.clicks UUID 'a52b2122-1f44-4832-b1db-692363bc9793' (`window_start` DateTime64(0, 'UTC'), `n` Int64, `total` Nullable(Int64)) ENGINE = MergeTree ORDER BY tuple() SETTINGS non_replicated_deduplication_window = 10000, index_granularity = 8192
INSERT INTO frozen.clicks VALUES ('2025-01-31 09:00:00',1,1)

CREATE TABLE frozen.orders UUID 'f0748f47-7dbd-4992-bc5d-131f7ef58af3' (`id` Int64, `qty` UInt8, `note` String, CONSTRAINT polite CHECK note != 'rude') ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 8192
INSERT INTO frozen.orders VALUES (1,1,'a'),(2,2,'b')
CREATE TABLE frozen.stock UUID 'c4e6d16a-d853-4581-af33-24c5a6f42fcc' (`id` Int64, `qty` Nullable(Int32)) ENGINE = MergeTree ORDER BY id SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, non_replicated_deduplication_window = 10000, index_granularity = 8192 COMMENT 'Created by Penstock, mark 9eed62621c159386f2744df4f2bf7ed4'
INSERT INTO frozen.stock VALUES 
CREATE TABLE frozen.clicks UUID 'a3b836e3-a297-4437-ad75-ae3334a78280' (`window_start` DateTime64(0, 'UTC'), `n` Int64, `total` Nullable(Int64)) ENGINE = MergeTree ORDER BY tuple() SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, non_replicated_deduplication_window = 10000, index_granularity = 8192 COMMENT 'Created by Penstock, mark a356aa1a771d1661978e98435f690567'
INSERT INTO frozen.clicks VALUES ('2025-01-31 09:00:00',1,1)

package io.penstock.clickhouse.commit;

/** One request of a commit. */
public sealed interface Step permits Statement, Insert {}

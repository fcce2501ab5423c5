package io.penstock.clickhouse.config;

/** The statement that removes rows where the engine has no way to mark them as deleted. */
public enum DeleteStrategy {
    LIGHTWEIGHT,
    MUTATION,
    PATCH
}

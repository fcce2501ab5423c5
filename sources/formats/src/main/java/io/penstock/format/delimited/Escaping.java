package io.penstock.format.delimited;

/** How a cell can hold a delimiter or a line break. */
enum Escaping {
    /** It stands in quotes, and doubles its own: RFC 4180 and spreadsheets. */
    QUOTES,
    /** A backslash comes before it: the dumps of ClickHouse, MySQL and PostgreSQL. */
    BACKSLASH,
    /** It cannot. Quotes and backslashes are text like any other. */
    NONE
}
